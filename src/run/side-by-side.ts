import { deferred, type Deferred } from '../base/waiting.js';
import type { Case } from '../experiment/experiment.js';
import type { Testbed } from '../testbed/testbed.js';
import type { TrialOutcome } from './trial.js';
import type { Turn } from './turn.js';

/** One variant's trial, which goes on in steps while the other variants' nodes are frozen. */
class Side {
  readonly turn: Turn;
  readonly outcome: Promise<TrialOutcome>;
  hasEnded = false;
  #paused: Deferred<void> = deferred();
  #proceed: Deferred<void> = deferred();

  /** Once `abandoned` rejects, so does every pause. */
  constructor(turn: Turn, each: Case, interleave: 'slices' | 'trials', abandoned: Promise<void>) {
    this.turn = turn;
    this.outcome = turn
      .runTrial(each, interleave, () => {
        this.#paused.resolve();
        this.#proceed = deferred();
        return Promise.race([abandoned, this.#proceed.promise]);
      })
      .finally(() => (this.hasEnded = true));
  }

  /** Resolves when the trial pauses or ends. */
  async stepEnded(): Promise<void> {
    await Promise.race([this.#paused.promise, this.outcome]);
  }

  step(): Promise<void> {
    this.#paused = deferred();
    this.#proceed.resolve();
    return this.stepEnded();
  }

  async stepAlone(): Promise<void> {
    if (this.hasEnded) return;
    await this.turn.resume();
    await this.step();
  }
}

/**
 * Runs one trial of each variant, each on its own resident node, and leaves the pods for the caller to remove. All
 * pods start first, so that the measurements lie close together, and the wait for one kubelet's report of its pods
 * passes while the next one works.
 */
export async function* runSideBySide(
  testbed: Testbed,
  turns: readonly Turn[],
  each: Case,
  interleave: 'slices' | 'trials',
): AsyncGenerator<TrialOutcome> {
  const sides: Side[] = [];
  const abandoned = deferred<void>();
  try {
    for (const turn of turns) {
      await turn.start();
      sides.push(new Side(turn, each, interleave, abandoned.promise));
      await sides.at(-1)!.stepEnded();
    }
    if (interleave === 'slices') {
      for (const side of sides) await side.stepAlone();
      await stepInSlices(testbed, sides);
    }
    for (const side of sides) {
      await side.stepAlone();
      yield side.outcome;
    }
  } finally {
    abandoned.reject(new Error('Another variant ended the run.'));
  }
}

export async function clearAll(turns: readonly Turn[]): Promise<void> {
  for (const turn of turns.toReversed()) {
    await turn.resume();
    await turn.clear();
  }
}

async function stepInSlices(testbed: Testbed, sides: readonly Side[]): Promise<void> {
  const working = new Set(sides.filter(({ hasEnded }) => !hasEnded));
  const runThoseWorking = (): Promise<void> =>
    testbed.runInSlices!([...working].map(({ turn }) => turn.node));
  await runThoseWorking();
  await Promise.all(
    [...working].map(async (side) => {
      await side.step();
      working.delete(side);
      await runThoseWorking();
    }),
  );
}
