import { checkHistory, type HistoryCheck } from '../analysis/history/check-history.js';
import {
  relativeChange,
  seriesName,
  sharesJob,
  smallestChange,
  type History,
} from '../analysis/history/history.js';
import type { BaselineTest } from '../analysis/history/baseline-tests.js';
import { distinct } from '../analysis/grouping.js';
import { formatChange, formatThreshold, formatValue, listOf, plural, RELATIVE } from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import { shellQuote } from '../host/quote.js';
import type { Text } from './blocks.js';
import { historyNews, isDrift, stoppedItems, type News } from './history-news.js';

const SHOWN_REASONS = 3;
const ROUNDING = 1e-9;

/** The conclusion in a few sentences, of which the first stands alone. */
export function historyAnswer(history: History, check?: HistoryCheck): Text[] {
  const skipped = history.skipped.map(({ directory }) => directory);
  return [
    ...(check ? outcomeAnswer(history, check) : uncheckedAnswer(history)),
    ...stoppedItems(history).slice(-1),
    ...(skipped.length > 0 ? [`Could not be read: ${listOf(skipped)}.`] : []),
  ];
}

function outcomeAnswer(history: History, check: HistoryCheck): Text[] {
  if (check.outcome === 'regression') return regressionAnswer(history, check);
  if (check.outcome === 'incomplete')
    return [
      { text: 'FAIL: the data cannot answer.', tone: 'doubt' },
      ...firstFew(check.problems),
      ...waitingHint(check),
    ];
  const accepted = check.untested.filter(({ worse }) => worse).map(({ message }) => message);
  const standing = standingLosses(history, check);
  return [
    passAnswer(history, check, standing.length > 0),
    ...firstFew(standing),
    ...firstFew(accepted),
    ...otherLosses(check),
    ...(check.tests.length + check.untested.length > 0 ? otherJobs(history) : []),
  ];
}

/** The gate judges one job, and its pass must not be read as one of the whole folder. */
function otherJobs({ runs }: History): Text[] {
  const { job } = runs.at(-1)!;
  const others = distinct(runs.map((run) => run.job)).filter((name) => name !== job);
  if (others.length === 0) return [];
  const names = listOf(
    others.map((name) => `"${name}"`),
    ', ',
    SHOWN_REASONS,
  );
  const text = `Only the job "${job}" was checked, not ${names}. To gate each, give it a folder of its own, or import their files together with --runs.`;
  return [{ text, tone: 'doubt' }];
}

/** Many nights can show a step that is too small for one night's test, or that the baselines have absorbed. */
function standingLosses(history: History, { tests, baselineIndex = -1 }: HistoryCheck): string[] {
  const tested = new Set(tests.map(({ series }) => series));
  const newest = history.runs.at(-1)!;
  const news = historyNews(history).filter(
    ({ series }) => sharesJob(newest, series) && tested.has(seriesName(series)),
  );
  const losses = [...groupBy(news, ({ series }) => seriesName(series)).values()].flatMap((own) => {
    const { points } = own[0].series;
    const setupAt = (at: number): number | undefined => points.find(({ index }) => index === at)?.setup;
    const latest = own.findLast(({ index }) => setupAt(index) === points.at(-1)!.setup);
    return latest?.verdict === 'worse' && (latest.lastIndex ?? latest.index) > baselineIndex ? latest : [];
  });
  return toldOnce(losses);
}

/** One sentence for each time at which something happened. */
function toldOnce(news: readonly News[]): string[] {
  return [...groupBy(news, ({ when }) => when).values()].map(([{ when, what }]) => `${when}: ${what}`);
}

/** A step takes three runs to show, so the last two nights would otherwise go unmentioned. */
function uncheckedAnswer(history: History): Text[] {
  const check = checkHistory(history);
  const sudden = ({ regression, against }: BaselineTest): boolean => regression && against === 'rolling';
  const news = historyNews(history);
  const fresh = check.tests.find((test) => sudden(test) && !causeOf(test, news));
  const warning: Text[] = fresh
    ? [{ text: `The newest run would fail --check: ${describeTest(fresh)}`, tone: 'bad' }]
    : [];
  return [latestChange(history), ...warning, ...otherLosses(check)];
}

function otherLosses({ alsoWorse }: HistoryCheck): Text[] {
  // The largest, since a rolling baseline that spans a step understates it.
  const size = ({ change }: BaselineTest): number => Math.abs(change ?? Number.MAX_VALUE);
  const largestFirst = alsoWorse.toSorted((a, b) => size(b) - size(a));
  const losses = [...groupBy(largestFirst, ({ series }) => series).values()].map(([test]) => test);
  if (losses.length === 0) return [];
  const sizes = losses.map(({ series, change }) =>
    change === null ? series : `${series} ${formatChange(change, RELATIVE)}`,
  );
  const text = `Also worse: ${listOf(sizes, ', ', SHOWN_REASONS)}. These do not gate, unless --metric names them.`;
  return [{ text, tone: 'doubt' }];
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
  const news = historyNews(history);
  const causes = [...failed.values()].flatMap(([test]) => causeOf(test, news) ?? []);
  // The baseline that is offered must clear every failure.
  const areSteps = causes.length === failed.size && !causes.some(isDrift);
  const first = areSteps ? history.runs[Math.max(...causes.map(({ index }) => index))]!.label : run;
  return [
    { text: `FAIL: the newest run, ${run}, is a regression.`, tone: 'bad' },
    ...firstFew([...failed.values()].map(([test]) => describeTest(test))),
    ...firstFew(toldOnce(causes)),
    ...problems.slice(0, 1),
    `If the change is intended, accept it with ${shellQuote(['--baseline', first])}, tonight and from now on.`,
  ];
}

/** An old change explains a failure only if tonight is still at its level. */
function causeOf(test: BaselineTest, news: readonly News[]): News | undefined {
  const latest = news.findLast(
    ({ series, verdict }) => verdict === 'worse' && !series.stopped && seriesName(series) === test.series,
  );
  return latest && isNear(test.value, latest) ? latest : undefined;
}

function isNear(value: number, { before, after }: { before: number; after: number }): boolean {
  return Math.abs(value - after) < Math.abs(after - before) / 2;
}

function passAnswer(
  history: History,
  { run, tests, untested, alsoWorse }: HistoryCheck,
  hasLoss: boolean,
): Text {
  const count = (wanted: string): number => untested.filter(({ reason }) => reason === wanted).length;
  const weakest = weakestTest(history, tests);
  const found = hasLoss
    ? 'the newest run is within its limits, though an earlier loss still stands'
    : `no regression was found${alsoWorse.length > 0 ? ' in the gating metrics' : ''}`;
  const sentences = [
    weakest &&
      `${found}${hasLoss ? '. It is' : ', but'} too noisy to catch one of ${weakest.threshold}; up to ${formatLimit(weakest.test)} (${weakest.test.series}) could be hiding.`,
    tests.length > 0 &&
      !weakest &&
      `${found}.${hasLoss ? '' : ' One up to the threshold could still be hiding.'}`,
    tests.length === 0 && untested.length > 0 && 'nothing was tested.',
    tests.length === 0 &&
      untested.length === 0 &&
      `runs still come; the newest is ${run}. Its figures were not tested.`,
    count('accepted') > 0 && `${run} is accepted as the new baseline of ${count('accepted')} series.`,
    count('new') > 0 && `Still building a baseline: ${count('new')} series.`,
  ];
  return {
    text: `PASS: ${sentences.filter(Boolean).join(' ')}`,
    tone: tests.length > 0 && !weakest && !hasLoss && alsoWorse.length === 0 ? 'good' : 'doubt',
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
