import type { HistoryCheck } from '../analysis/history/check-history.js';
import { relativeChange, seriesName, type History } from '../analysis/history/history.js';
import type { BaselineTest } from '../analysis/history/baseline-tests.js';
import { formatChange, formatValue, plural, RELATIVE } from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import { shellQuote } from '../host/quote.js';
import type { Text } from './blocks.js';
import { historyNews, isDrift } from './history-news.js';

const SHOWN_REASONS = 3;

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
  return [passAnswer(check)];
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
  const latest = historyNews(history).findLast(
    ({ series, verdict }) => verdict === 'worse' && !series.stopped && failed.has(seriesName(series)),
  );
  // An old change explains the failure only if tonight is still at its level.
  const explains =
    latest && failed.get(seriesName(latest.series))!.some(({ value }) => isNear(value, latest));
  const cause = explains ? latest : undefined;
  const first = cause && !isDrift(cause) ? history.runs[cause.index]!.label : run;
  return [
    { text: `FAIL: the newest run, ${run}, is a regression.`, tone: 'bad' },
    ...firstFew([...failed.values()].map(([test]) => describeTest(test))),
    ...(cause ? [`${cause.when}: ${cause.what}`] : []),
    ...problems.slice(0, 1),
    `If the change is intended, accept it with ${shellQuote(['--baseline', first])}, tonight and from now on.`,
  ];
}

function isNear(value: number, { before, after }: { before: number; after: number }): boolean {
  return Math.abs(value - after) < Math.abs(after - before) / 2;
}

function passAnswer({ run, tests, untested }: HistoryCheck): Text {
  const count = (wanted: string): number => untested.filter(({ reason }) => reason === wanted).length;
  const sentences = [
    tests.length > 0 && 'no regression was found. One up to the limit could still be hiding.',
    tests.length === 0 && untested.length > 0 && 'nothing was tested.',
    tests.length === 0 &&
      untested.length === 0 &&
      `runs still come; the newest is ${run}. Its figures were not tested.`,
    count('accepted') > 0 && `${run} is accepted as the new baseline of ${count('accepted')} series.`,
    count('new') > 0 && `Still building a baseline: ${count('new')} series.`,
  ];
  return { text: `PASS: ${sentences.filter(Boolean).join(' ')}`, tone: tests.length > 0 ? 'good' : 'doubt' };
}
