import { formatDuration } from '../base/duration.js';
import type { Trial } from '../result/format.js';
import { smallestUnpairedP } from '../stats/mann-whitney.js';
import { MAX_ROUNDS } from '../stats/rounds.js';
import { medianOf } from '../stats/shift.js';
import { smallestPairedP } from '../stats/signed-rank.js';
import type { Comparison } from './comparison.js';
import { formatAmount, formatThreshold, plural } from './wording.js';

/** From the start of one round to that of the next. The median leaves out the pause before a resume. */
export function roundSecondsOf(trials: readonly Trial[]): number | null {
  const starts = new Map<number, number>();
  for (const { round, startedAt } of trials)
    if (round !== undefined && startedAt && !starts.has(round)) starts.set(round, Date.parse(startedAt));
  const lengths = [...starts]
    .map(([round, start]) => (starts.get(round + 1) ?? NaN) - start)
    .filter((ms) => ms > 0);
  return lengths.length > 0 ? medianOf(lengths) / 1000 : null;
}

/** Inconclusive with so few rounds that no change could have been significant. */
export function hasTooFewRounds({ verdict, enoughData, n }: Comparison): boolean {
  return verdict === 'inconclusive' && !enoughData && n > 0;
}

/**
 * The data lie beyond the threshold, and only their number keeps a verdict away. The rounds that would resolve a
 * change as small as the threshold are then beside the point. Without an interval, every value must agree.
 */
export function lacksOnlyMinimum(row: Comparison): boolean {
  if (!hasTooFewRounds(row)) return false;
  const { interval, change, threshold, p, paired, n } = row;
  if (interval) return interval[0] > threshold || interval[1] < -threshold;
  return Math.abs(change!) > threshold && p! <= (paired ? smallestPairedP(n) : smallestUnpairedP(n, n));
}

/** For a table's "needs" column. */
export function roundsNeededText(row: Comparison): string {
  // One pair shows no noise to size a run from.
  if (lacksOnlyMinimum(row) || (hasTooFewRounds(row) && row.n === 1))
    return `≥${row.minimumRounds} valid rounds`;
  if (row.roundsNeeded === null) return '';
  return row.roundsNeeded > MAX_ROUNDS ? 'too noisy' : `${row.roundsNeeded} rounds`;
}

export function minimumSentence(row: Comparison): string {
  const { n, paired, minimumRounds } = row;
  const have = paired ? plural(n, 'valid round') : `${plural(n, 'trial')} a side`;
  return `With ${have}, no change could have been shown; that takes at least ${minimumRounds}${timeOf(minimumRounds, row)}.`;
}

/** The rounds and time that would settle it or, if no job may have so many, what can be settled. Else empty. */
export function resolutionSentence(row: Comparison): string {
  const { roundsNeeded, resolvable, threshold, paired, n } = row;
  if (roundsNeeded === null || n === 1 || lacksOnlyMinimum(row)) return '';
  const effort = (rounds: number): string =>
    `${rounds} ${paired ? 'rounds' : 'trials a side'}${timeOf(rounds, row)}`;
  const wanted = formatThreshold(threshold, row);
  if (resolvable === null) return `To resolve a change of ${wanted} takes about ${effort(roundsNeeded)}.`;
  if (resolvable <= threshold)
    return 'The change lies too close to the threshold to call: choose another threshold.';
  const most = n < MAX_ROUNDS ? effort(MAX_ROUNDS) : 'this many';
  return `Raise the threshold: even ${most} resolve only ${formatAmount(resolvable, row)}, not ${wanted}.`;
}

/** Such as ` (40 min)`. Empty where the pace of the run is not known. */
export function timeOf(rounds: number, { roundSeconds }: Comparison): string {
  if (roundSeconds === null) return '';
  const ms = rounds * roundSeconds * 1000;
  // An estimate has no use for seconds beside minutes.
  return ` (${ms < 60_000 ? formatDuration(ms) : formatDuration(Math.round(ms / 60_000) * 60_000).replace('m00s', ' min')})`;
}
