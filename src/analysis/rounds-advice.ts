import { smallestUnpairedP } from '../stats/mann-whitney.js';
import { smallestPairedP } from '../stats/signed-rank.js';
import type { Comparison } from './comparison.js';
import { formatThreshold, plural } from './wording.js';

// Past this, the figure says only that the machine is too noisy.
const MOST_ROUNDS_SHOWN = 9999;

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
  return `${row.roundsNeeded > MOST_ROUNDS_SHOWN ? `>${MOST_ROUNDS_SHOWN}` : row.roundsNeeded} rounds`;
}

export function minimumSentence({ n, paired, minimumRounds }: Comparison): string {
  const have = paired ? plural(n, 'valid round') : `${plural(n, 'trial')} a side`;
  return `With ${have}, no change could have been shown; that takes at least ${minimumRounds}.`;
}

/** Empty where no number of rounds applies. */
export function resolutionSentence(row: Comparison): string {
  const { roundsNeeded, threshold } = row;
  if (roundsNeeded === null || row.n === 1 || lacksOnlyMinimum(row)) return '';
  const rounds = roundsNeeded > MOST_ROUNDS_SHOWN ? `over ${MOST_ROUNDS_SHOWN}` : `about ${roundsNeeded}`;
  return `To resolve a change of ${formatThreshold(threshold, row)} takes ${rounds} rounds.`;
}
