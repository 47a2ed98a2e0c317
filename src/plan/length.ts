import { formatDuration, parseDurationMs } from '../base/duration.js';
import type { Warning } from '../base/warning.js';
import type { Job } from '../job/load.js';
import { LOOK_SHARES, planLooks } from '../stats/looks.js';
import { defaultRounds, MAX_ROUNDS, minimumRounds } from '../stats/rounds.js';
import { roundsAdvice } from './advice.js';

const MAX_TRIALS = 100_000;

export interface Length {
  /** The most that may run. */
  rounds: number;
  /** With a budget, those that it would hold if nothing were settled early. */
  expectedRounds: number;
  budget?: { seconds: number; looks: number[] };
  warnings: Warning[];
}

/** How long a run goes on: for a number of rounds, or within a budget of time. */
export function planLength(
  { spec, file }: Job,
  round: { trials: number; comparisons: number; seconds: number },
): Length {
  const { trials, comparisons } = round;
  const mostRounds = Math.min(MAX_ROUNDS, Math.floor(MAX_TRIALS / trials));
  if (spec.budget === undefined) {
    const { rounds = defaultRounds(comparisons) } = spec;
    if (rounds <= mostRounds)
      return { rounds, expectedRounds: rounds, warnings: roundsAdvice(rounds, comparisons) };
    const message = `this job has ${rounds * trials} trials, past the limit of ${MAX_TRIALS}.`;
    throw file.errorAt(['rounds'], message, 'Split it into several jobs.');
  }
  if (spec.rounds !== undefined)
    throw file.errorAt(['budget'], 'budget and rounds each say how long to measure.', 'Keep one of them.');
  const seconds = parseDurationMs(spec.budget)! / 1000;
  const expectedRounds = Math.max(1, Math.min(mostRounds, Math.floor(seconds / round.seconds)));
  const needed = comparisons > 0 ? minimumRounds(comparisons / LOOK_SHARES.last) : 0;
  const message = `A budget of ${spec.budget} may be too short for a verdict, which takes at least ${needed} rounds: about ${formatDuration(1000 * needed * round.seconds)}.`;
  return {
    rounds: mostRounds,
    expectedRounds,
    budget: { seconds, looks: planLooks(comparisons, expectedRounds) },
    warnings: expectedRounds < needed ? [{ code: 'too-few-rounds', message }] : [],
  };
}
