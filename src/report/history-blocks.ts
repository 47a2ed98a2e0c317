import { distinct } from '../analysis/grouping.js';
import type { HistoryCheck } from '../analysis/history/check-history.js';
import { jobName, type History, type Series } from '../analysis/history/history.js';
import { caseName, formatChange, formatValue, listOf, RELATIVE } from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import { note, section, tableOf, type Block, type Text } from './blocks.js';
import { formatLimit, historyAnswer } from './history-answer.js';
import { historyNews, historyTitle, isDrift, stoppedItems, type News } from './history-news.js';

const BARS = '▁▂▃▄▅▆▇█';
const SPARK_RUNS = 20;
const SHOWN_ROWS = 20;

/** For a terminal, where what comes last stays on the screen. */
export function historyBlocks(history: History, check?: HistoryCheck): Block[] {
  return [
    { type: 'title', text: historyTitle(history) },
    ...evidenceBlocks(history, check),
    { type: 'lines', items: historyAnswer(history, check) },
  ];
}

export function evidenceBlocks(history: History, check?: HistoryCheck): Block[] {
  const news = historyNews(history);
  const gating = news.filter(({ series }) => series.gates);
  const steps = gating.filter((each) => !isDrift(each));
  return [
    ...latestValueBlocks(history, { sparklines: true }),
    ...section('Change points', steps.length > 0 ? newsList(steps) : { type: 'paragraph', text: NO_STEPS }),
    ...section('Drifts', newsList(gating.filter(isDrift))),
    ...section('Changes of other metrics', newsList(news.filter(({ series }) => !series.gates))),
    ...gapBlocks(history),
    ...checkBlocks(check),
  ];
}

export const NO_STEPS = 'None in the gating metrics.';

export function latestValueBlocks(
  { runs, series }: History,
  { sparklines }: { sparklines: boolean },
): Block[] {
  const gating = series.filter(({ gates }) => gates);
  const lastRun = ({ points }: Series): string => runs[points.at(-1)!.index]!.label;
  const tables = [...groupBy(gating, jobName)].flatMap(([job, own]) =>
    section(
      job,
      tableOf(own, [
        { title: 'case', role: 'key', cell: caseName },
        { title: 'metric', role: 'key', cell: ({ metric }) => metric },
        { title: 'variant', role: 'key', cell: ({ variant }) => variant },
        { title: 'runs', role: 'number', cell: ({ points }) => String(points.length) },
        {
          title: 'latest',
          role: 'number',
          cell: ({ points, unit }) => formatValue(points.at(-1)!.value, unit),
        },
        { title: 'trend', role: 'number', cell: ({ trend }) => formatChange(trend, RELATIVE) },
        { title: 'recent runs', role: 'text', cell: (each) => (sparklines ? sparkline(each) : '') },
        {
          title: 'stopped after',
          role: 'text',
          cell: (each) => ({ text: each.stopped ? lastRun(each) : '', tone: 'doubt' }),
        },
      ]),
    ),
  );
  return [
    ...tables,
    note('Trend: from the first few to the last few comparable runs. It is a description, not a test.'),
  ];
}

function sparkline({ points, threshold }: Series): string {
  const values = points.slice(-SPARK_RUNS).map(({ value }) => value);
  const low = Math.min(...values);
  // Noise far below the threshold should look flat, not fill the height.
  const span = Math.max(Math.max(...values) - low, 4 * threshold * Math.abs(low)) || 1;
  return values.map((value) => BARS[Math.round(((value - low) / span) * (BARS.length - 1))]).join('');
}

function newsList(news: readonly News[]): Block {
  return newest(
    news.map((each): Text => {
      const { when, what, differences, tone } = each;
      const beside = `${isDrift(each) ? 'Meanwhile' : 'At the same time'}, ${listOf(differences, '; ')}.`;
      return { text: `${when}: ${what}${differences.length > 0 ? ` ${beside}` : ''}`, tone };
    }),
  );
}

/** Where a series cannot be followed: across a break, past its end, or through a run that cannot be read. */
export function gapBlocks(history: History): Block[] {
  const { runs, series, skipped } = history;
  const breaks = series.flatMap((each) => each.breaks).sort((a, b) => a.index - b.index);
  return [
    ...section(
      'Breaks',
      newest(distinct(breaks.map(({ index, reason }) => `At ${runs[index]?.label}: ${reason}`))),
    ),
    ...section('Stopped series', newest(stoppedItems(history))),
    ...section('Skipped runs', newest(skipped.map(({ directory }) => `${directory} could not be read.`))),
  ];
}

function newest(items: readonly Text[]): Block {
  const earlier =
    items.length > SHOWN_ROWS ? [`${items.length - SHOWN_ROWS} earlier ones are in --format json.`] : [];
  return { type: 'list', items: [...earlier, ...items.slice(-SHOWN_ROWS)] };
}

export function checkBlocks(check: HistoryCheck | undefined): Block[] {
  if (!check) return [];
  const { run, tests, untested, problems } = check;
  return section(
    `Check of ${run}`,
    tableOf(tests, [
      { title: 'series', role: 'key', cell: ({ series }) => series },
      { title: 'against', role: 'text', cell: ({ against }) => against },
      { title: 'baseline', role: 'number', cell: ({ baseline, unit }) => formatValue(baseline, unit) },
      { title: 'newest', role: 'number', cell: ({ value, unit }) => formatValue(value, unit) },
      { title: 'change', role: 'number', cell: ({ change }) => formatChange(change, RELATIVE) },
      { title: 'limit', role: 'number', cell: formatLimit },
      {
        title: 'result',
        role: 'text',
        cell: ({ regression }) => (regression ? { text: 'regression', tone: 'bad' } : 'ok'),
      },
    ]),
    { type: 'list', items: distinct([...problems, ...untested.map(({ message }) => message)]) },
  );
}
