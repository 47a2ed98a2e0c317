import type { Case } from '../experiment/experiment.js';
import type { Trial } from '../result/format.js';
import { store, type RunContext } from './run-context.js';
import { clearAll, runSideBySide } from './side-by-side.js';
import { doubtAboutSlices, doubtAgainstWhole, werePlacedAlike } from './slice-proof.js';
import type { TrialOutcome } from './trial.js';
import type { Turn } from './turn.js';

/** Runs a case once under every variant, in slices. False when it is to be run again in whole trials. */
export async function runSliced(run: RunContext, turns: Turn[], each: Case): Promise<boolean> {
  const { bench, recording } = run;
  const outcomes: TrialOutcome[] = [];
  for await (const outcome of runSideBySide(bench.testbed, turns, each, 'slices')) outcomes.push(outcome);
  const valid = outcomes.map(({ trial }) => trial).filter(({ status }) => status === 'ok');
  const doubt = doubtAboutSlices(valid) ?? (await confirmWithWholeTrials(run, turns, each, valid));
  if (doubt)
    for (const trial of valid)
      Object.assign(trial, {
        status: 'invalid',
        cause: 'slices',
        reason: `its slices cannot be believed: ${doubt}`,
      });
  const isAuto = bench.plan.job.spec.interleave !== 'slices';
  // A second try must not hide a trial that failed.
  const isRedone = doubt !== undefined && isAuto && valid.length === outcomes.length;
  if (isRedone) await recording.supersede(valid);
  else for (const outcome of outcomes) await store(run, each, doubt ? { ...outcome, proofs: {} } : outcome);
  await clearAll(turns);
  if (isAuto && valid.length === outcomes.length) await tallySlices(run, each, turns[0]!.round, valid, doubt);
  return !isRedone;
}

/** Once for each case, unless the program says itself when it worked. Like the slices, this leaves its pods. */
async function confirmWithWholeTrials(
  { bench, recording, tally, onEvent }: RunContext,
  turns: Turn[],
  each: Case,
  sliced: readonly Trial[],
): Promise<string | undefined> {
  const { timed } = Object.values(each.plans)[0]!.pods[0]!.program!.output;
  if (sliced.length < 2 || tally.confirmed.has(each) || timed?.includes(each.primary)) return undefined;
  onEvent?.({
    type: 'status',
    message: `Checking the slices of ${each.workload}, ${each.scenario} against whole trials.`,
  });
  await clearAll(turns);
  const whole: Trial[] = [];
  for await (const { trial } of runSideBySide(bench.testbed, turns, each, 'trials')) whole.push(trial);
  await recording.supersede(whole);
  const doubt = doubtAgainstWhole(sliced, whole);
  if (!doubt) tally.confirmed.add(each);
  return doubt;
}

async function tallySlices(
  { tally, recording, onEvent }: RunContext,
  each: Case,
  round: number,
  trials: readonly Trial[],
  doubt: string | undefined,
): Promise<void> {
  tally.count(each, doubt !== undefined);
  if (!doubt) return;
  const isPlacedApart = !werePlacedAlike(trials);
  if (isPlacedApart) tally.giveUp(each);
  const when = tally.hasGivenUp(each) ? `from round ${round} on` : `in round ${round}`;
  const message = `${each.workload}, ${each.scenario} runs in whole trials ${when}, since slices would mislead: ${doubt}.`;
  if (tally.hasGivenUp(each) && !isPlacedApart) await recording.warn({ code: 'slices-given-up', message });
  else onEvent?.({ type: 'status', message });
}
