import type { Collector } from '../collect/collector.js';
import type { Case } from '../experiment/experiment.js';
import type { Observer } from './events.js';
import type { Pace } from './pace.js';
import type { Bench } from './planning.js';
import type { Recording } from './recording.js';
import type { SliceTally } from './slice-tally.js';
import type { TrialOutcome } from './trial.js';

/** What lasts from round to round. */
export interface RunContext extends Pick<Observer, 'onEvent'> {
  bench: Bench;
  recording: Recording;
  collectors: readonly Collector[];
  hide: (text: string) => string;
  pace: Pace;
  tally: SliceTally;
  /** A node that the next variant shares must not pass a broken add-on on to it. */
  isSuspect: boolean;
  /** The round and variant that observers last heard of. */
  announced?: string;
}

export function announce(run: RunContext, round: number, variant: string): void {
  if (run.announced === `${round} ${variant}`) return;
  run.announced = `${round} ${variant}`;
  run.onEvent?.({ type: 'variant', round, rounds: run.pace.outlook.rounds, variant });
}

/** Writes a trial down, and tells the observers. */
export async function store(
  run: RunContext,
  { primary }: Case,
  { trial, files, proofs }: TrialOutcome,
): Promise<void> {
  const { recording, pace } = run;
  announce(run, trial.round!, trial.variant);
  await recording.addTrial(trial, files);
  await recording.addProofs(trial.variant, proofs);
  run.isSuspect ||= trial.cause === 'addon';
  pace.countTrial();
  const { done, total, remainingMs } = pace.outlook;
  run.onEvent?.({ type: 'trial', trial, primary, done, total, remainingMs });
}
