import { deferred, type Deferred } from '../base/waiting.js';
import type { Case } from '../experiment/experiment.js';
import type { Testbed } from '../testbed/testbed.js';
import type { Slicing } from './trial-context.js';
import type { TrialOutcome } from './trial.js';
import type { Turn } from './turn.js';

/** One variant's trial, which stops before its measured work and again after it. */
interface Side {
  turn: Turn;
  outcome: Promise<TrialOutcome>;
  /** Absent if the trial ended before it came to that. */
  work?: () => Promise<unknown>;
  proceed: Deferred<void>;
}

/**
 * Runs one trial of each variant. Their pods start one node after another, their measured work goes on in alternating
 * slices, and then each trial ends on its own node. The pods are left for the caller to remove.
 */
export async function runInSlices(
  testbed: Testbed,
  turns: readonly Turn[],
  each: Case,
): Promise<TrialOutcome[]> {
  const sides: Side[] = [];
  try {
    for (const turn of turns) sides.push(await bringToWork(turn, each, turns.length));
    await workInSlices(testbed, sides);
    const outcomes: TrialOutcome[] = [];
    for (const { turn, proceed, outcome } of sides) {
      await turn.resume();
      proceed.resolve();
      outcomes.push(await outcome);
    }
    return outcomes;
  } catch (error) {
    for (const { proceed } of sides) proceed.reject(error);
    throw error;
  }
}

async function bringToWork(turn: Turn, each: Case, variants: number): Promise<Side> {
  const [arrival, proceed] = [deferred<Side['work']>(), deferred<void>()];
  const slicing: Slicing = {
    variants,
    async share(work) {
      let working: ReturnType<typeof work> | undefined;
      arrival.resolve(() => (working = work()));
      await proceed.promise;
      return working!;
    },
  };
  await turn.start();
  const outcome = turn.runTrial(each, 'slices', slicing);
  return {
    turn,
    outcome,
    proceed,
    work: await Promise.race([arrival.promise, outcome.then(() => undefined)]),
  };
}

async function workInSlices(testbed: Testbed, sides: readonly Side[]): Promise<void> {
  const working = new Set(sides.filter(({ work }) => work));
  const runThoseWorking = (): Promise<void> =>
    testbed.runInSlices!([...working].map(({ turn }) => turn.node));
  await runThoseWorking();
  await Promise.all(
    [...working].map(async (side) => {
      // Its own trial hears of a failure, once it proceeds.
      await side.work!().catch(() => undefined);
      working.delete(side);
      await runThoseWorking();
    }),
  );
}
