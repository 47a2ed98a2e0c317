import { distinct } from '../analysis/grouping.js';
import type { BaselineTest, HistoryCheck } from '../analysis/history/check-history.js';
import {
  jobName,
  relativeChange,
  seriesName,
  type History,
  type Series,
} from '../analysis/history/history.js';
import { caseName, formatChange, formatValue, listOf, plural, RELATIVE } from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import { note, section, tableOf, type Block, type Text } from './blocks.js';

const BARS = '▁▂▃▄▅▆▇█';
const SPARK_RUNS = 20;
const SHOWN_ROWS = 20;

export function historyBlocks(history: History, check?: HistoryCheck): Block[] {
  const { runs } = history;
  const gating = history.series.filter(({ gates }) => gates);
  const withJob = distinct(runs.map(({ job }) => job)).length > 1;
  const families = [...groupBy(gating, jobName).values()];
  const others = history.series.filter(({ gates, changePoints }) => !gates && changePoints.length > 0);

  const steady = gating.every(({ changePoints }) => changePoints.length === 0);
  return [
    { type: 'title', text: historyTitle(history) },
    ...families.flatMap(trendBlocks),
    note('Trend: from the first few to the last few comparable runs. It is a description, not a test.'),
    ...section(
      'Change points',
      steady
        ? { type: 'paragraph', text: 'None in the gating metrics.' }
        : changeList(history, gating, withJob),
    ),
    ...section('Change points of other metrics', changeList(history, others, withJob)),
    ...section('Breaks', breakList(history)),
    ...(check ? checkBlocks(check) : []),
  ];
}

export function historyTitle({ runs }: History): string {
  const span = runs.length > 1 ? `from ${runs[0]?.label} to ${runs.at(-1)?.label}` : runs[0]?.label;
  return `${plural(runs.length, 'run')}, ${span}`;
}

function trendBlocks(family: readonly Series[]): Block[] {
  return section(
    jobName(family[0]!),
    tableOf(family, [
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
      { title: 'recent runs', role: 'text', cell: sparkline },
    ]),
  );
}

function sparkline({ points, threshold }: Series): string {
  const values = points.slice(-SPARK_RUNS).map(({ value }) => value);
  const low = Math.min(...values);
  // Noise far below the threshold should look flat, not fill the height.
  const span = Math.max(Math.max(...values) - low, 4 * threshold * Math.abs(low)) || 1;
  return values.map((value) => BARS[Math.round(((value - low) / span) * (BARS.length - 1))]).join('');
}

function changeList({ runs }: History, series: readonly Series[], withJob: boolean): Block {
  const changes = series.flatMap((each) => each.changePoints.map((change) => ({ ...change, series: each })));
  const items = changes
    .sort((a, b) => a.index - b.index)
    .map(({ index, before, after, change, verdict, differences, series: each }): Text => {
      const levels = `${formatValue(before, each.unit)} → ${formatValue(after, each.unit)}`;
      const beside = differences.length > 0 ? ` At the same time, ${listOf(differences, '; ')}.` : '';
      const text = `At ${runs[index]?.label}: ${seriesName(each, withJob)} got ${verdict}, ${levels} (${formatChange(change, RELATIVE)}).`;
      return { text: text + beside, tone: verdict === 'worse' ? 'bad' : 'good' };
    });
  return newest(items);
}

function breakList({ runs, series }: History): Block {
  const breaks = series.flatMap((each) => each.breaks).sort((a, b) => a.index - b.index);
  return newest(distinct(breaks.map(({ index, reason }) => `At ${runs[index]?.label}: ${reason}`)));
}

function newest(items: readonly Text[]): Block {
  const earlier =
    items.length > SHOWN_ROWS ? [`${items.length - SHOWN_ROWS} earlier ones are in --format json.`] : [];
  return { type: 'list', items: [...earlier, ...items.slice(-SHOWN_ROWS)] };
}

function checkBlocks({ run, outcome, tests, problems }: HistoryCheck): Block[] {
  const result = ({ regression }: BaselineTest): Text =>
    regression ? { text: 'regression', tone: 'bad' } : 'ok';
  const conclusions: Record<HistoryCheck['outcome'], Text> = {
    pass: { text: 'PASS: no regression was found. One up to the limit could still be hiding.', tone: 'good' },
    regression: {
      text: 'FAIL: the newest run is a regression. To accept a change, give --baseline its first run.',
      tone: 'bad',
    },
    incomplete: { text: 'FAIL: the data cannot answer.', tone: 'doubt' },
  };
  return section(
    `Check of ${run}`,
    tableOf(tests, [
      { title: 'series', role: 'key', cell: ({ series }) => series },
      { title: 'against', role: 'text', cell: ({ against }) => against },
      { title: 'baseline', role: 'number', cell: ({ baseline, unit }) => formatValue(baseline, unit) },
      { title: 'newest', role: 'number', cell: ({ value, unit }) => formatValue(value, unit) },
      { title: 'change', role: 'number', cell: ({ change }) => formatChange(change, RELATIVE) },
      {
        title: 'limit',
        role: 'number',
        cell: ({ baseline, limit }) => formatChange(relativeChange(baseline, limit), RELATIVE),
      },
      { title: 'result', role: 'text', cell: result },
    ]),
    { type: 'list', items: problems },
    { type: 'paragraph', text: conclusions[outcome] },
  );
}
