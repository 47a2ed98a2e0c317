import { probit } from 'simple-statistics';
import { smallestUnpairedP } from './mann-whitney.js';
import { ALPHA } from './ranks.js';
import { smallestPairedP } from './signed-rank.js';

/** The most that a job may ask for. */
export const MAX_ROUNDS = 1000;

const POWER = 0.8;
// Of both rank tests against the t test, on normal data. Heavier tails only raise it.
const RANK_EFFICIENCY = 3 / Math.PI;

/** The fewest rounds in which one of this many gating comparisons could reach significance. */
export function minimumRounds(comparisonCount: number, paired = true): number {
  const smallestP = (n: number): number => (paired ? smallestPairedP(n) : smallestUnpairedP(n, n));
  let rounds = 1;
  while (smallestP(rounds) * Math.max(1, comparisonCount) >= ALPHA) rounds++;
  return rounds;
}

/** Leaves room for two lost or contrary rounds. */
export function defaultRounds(comparisonCount: number): number {
  return Math.max(10, minimumRounds(comparisonCount) + 2);
}

/**
 * Rounds that detect a shift of `threshold` four times in five, when one round's difference has this variance.
 * The z²/2 term is Guenther's (1981) correction for estimating the variance.
 */
export function roundsForPower(variance: number, threshold: number, comparisonCount: number): number {
  const z = criticalZ(comparisonCount);
  return Math.ceil((((z + probit(POWER)) ** 2 * variance) / threshold ** 2 + z ** 2 / 2) / RANK_EFFICIENCY);
}

/** The inverse of `roundsForPower`: the shift that this many rounds detect four times in five. */
export function detectableShift(variance: number, rounds: number, comparisonCount: number): number {
  const z = criticalZ(comparisonCount);
  return (z + probit(POWER)) * Math.sqrt(variance / (rounds * RANK_EFFICIENCY - z ** 2 / 2));
}

function criticalZ(comparisonCount: number): number {
  return probit(1 - ALPHA / 2 / Math.max(1, comparisonCount));
}
