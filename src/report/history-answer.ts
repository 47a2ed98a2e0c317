import type { HistoryCheck } from '../analysis/history/check-history.js';
import {
  relativeChange,
  seriesName,
  sharesJob,
  smallestChange,
  type History,
} from '../analysis/history/history.js';
import type { BaselineTest } from '../analysis/history/baseline-tests.js';
import { formatChange, formatThreshold, formatValue, plural, RELATIVE } from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import { shellQuote } from '../host/quote.js';
import type { Text } from './blocks.js';
import { historyNews, isDrift } from './history-news.js';

const SHOWN_REASONS = 3;
const ROUNDING = 1e-9;

/** The conclusion in a few sentences, of which the first stands alone. */
export function historyAnswer(history: History, check?: HistoryCheck): Text[] {
  if (!check) return [latestChange(history)];
  if (check.outcome === 'regression') return regressionAnswer(history, check);
  if (check.outcome === 'incomplete')
    return [
      { text: 'FAIL: the data cannot answer.', tone: 'doubt' },
      ...firstFew(check.problems),
      ...waitingHint(check),
    ];
  return [passAnswer(history, check)];
}

export function describeTest({ series, against, baseline, value, change, unit }: BaselineTest): string {
  const levels = `${formatValue(baseline, unit)} → ${formatValue(value, unit)}`;
  return `${series} is ${formatChange(change, RELATIVE)} against the ${against} baseline, ${levels}.`;
}

export function formatLimit({ baseline, limit, unit }: BaselineTest): string {
  return baseline === 0 ? formatValue(limit, unit) : formatChange(relativeChange(baseline, limit), RELATIVE);
}

function firstFew(sentences: readonly string[]): string[] {
  const more = sentences.length - SHOWN_REASONS;
  return more > 1 ? [...sentences.slice(0, SHOWN_REASONS), `And ${more} more.`] : [...sentences];
}

function waitingHint({ untested, problems }: HistoryCheck): string[] {
  const onlyNew = problems.every((problem) =>
    untested.some(({ reason, message }) => reason === 'new' && message === problem),
  );
  return onlyNew ? ['With --allow-new, a job passes while it builds its first baseline.'] : [];
}

function latestChange(history: History): Text {
  const news = historyNews(history).filter(({ series }) => series.gates);
  // A ratio repeats what its candidate's own series says.
  const latest = news.findLast(({ series }) => series.kind === 'value') ?? news.at(-1);
  if (!latest) return 'No step or drift was found in the gating metrics.';
  const drifts = news.filter(isDrift).length;
  const found = `${plural(news.length - drifts, 'step')} and ${plural(drifts, 'drift')} in the gating metrics`;
  return { text: `${latest.when}: ${latest.what} In all, ${found}.`, tone: latest.tone };
}

function regressionAnswer(history: History, { run, tests, problems }: HistoryCheck): Text[] {
  const failed = groupBy(
    tests.filter(({ regression }) => regression),
    ({ series }) => series,
  );
  const news = historyNews(history).filter(({ series, verdict }) => verdict === 'worse' && !series.stopped);
  const causes = [...failed].flatMap(([name, own]) => {
    const latest = news.findLast(({ series }) => seriesName(series) === name);
    // An old change explains the failure only if tonight is still at its level.
    return latest && own.some(({ value }) => isNear(value, latest)) ? latest : [];
  });
  // The baseline that is offered must clear every failure.
  const areSteps = causes.length === failed.size && !causes.some(isDrift);
  const first = areSteps ? history.runs[Math.max(...causes.map(({ index }) => index))]!.label : run;
  const told = [...groupBy(causes, ({ when }) => when).values()].map(
    ([{ when, what }]) => `${when}: ${what}`,
  );
  return [
    { text: `FAIL: the newest run, ${run}, is a regression.`, tone: 'bad' },
    ...firstFew([...failed.values()].map(([test]) => describeTest(test))),
    ...firstFew(told),
    ...problems.slice(0, 1),
    `If the change is intended, accept it with ${shellQuote(['--baseline', first])}, tonight and from now on.`,
  ];
}

function isNear(value: number, { before, after }: { before: number; after: number }): boolean {
  return Math.abs(value - after) < Math.abs(after - before) / 2;
}

function passAnswer(history: History, { run, tests, untested }: HistoryCheck): Text {
  const count = (wanted: string): number => untested.filter(({ reason }) => reason === wanted).length;
  const weakest = weakestTest(history, tests);
  const sentences = [
    weakest &&
      `no regression was found, but too noisy to catch one of ${weakest.threshold}; up to ${formatLimit(weakest.test)} (${weakest.test.series}) could be hiding.`,
    tests.length > 0 && !weakest && 'no regression was found. One up to the threshold could still be hiding.',
    tests.length === 0 && untested.length > 0 && 'nothing was tested.',
    tests.length === 0 &&
      untested.length === 0 &&
      `runs still come; the newest is ${run}. Its figures were not tested.`,
    count('accepted') > 0 && `${run} is accepted as the new baseline of ${count('accepted')} series.`,
    count('new') > 0 && `Still building a baseline: ${count('new')} series.`,
  ];
  return {
    text: `PASS: ${sentences.filter(Boolean).join(' ')}`,
    tone: tests.length > 0 && !weakest ? 'good' : 'doubt',
  };
}

/** The series whose noise puts its limit furthest beyond its threshold, if any does. */
function weakestTest(
  { runs, series }: History,
  tests: readonly BaselineTest[],
): { test: BaselineTest; threshold: string } | undefined {
  const own = series.filter((each) => sharesJob(runs.at(-1)!, each));
  const byName = new Map(own.map((each) => [seriesName(each), each]));
  // The rolling baseline is the one that a new regression meets.
  const [weakest] = tests
    .filter(({ against }) => against === 'rolling')
    .map((test) => {
      const tested = byName.get(test.series)!;
      const excess = Math.abs(test.limit - test.baseline) / smallestChange(tested, test.baseline);
      return { test, tested, excess };
    })
    .filter(({ excess }) => excess > 1 + ROUNDING)
    .sort((a, b) => b.excess - a.excess);
  if (!weakest) return undefined;
  const { absoluteThreshold, threshold, unit } = weakest.tested;
  return {
    test: weakest.test,
    threshold:
      absoluteThreshold === undefined
        ? formatThreshold(threshold, RELATIVE)
        : formatValue(absoluteThreshold, unit),
  };
}
