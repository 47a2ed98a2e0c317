import type { Collector } from '../collect/collector.js';
import type { Case, Interleave, Variant } from '../experiment/experiment.js';
import { shareOneNode, startsSideBySide } from '../experiment/residence.js';
import type { Round } from '../plan/schedule.js';
import type { Trial } from '../result/format.js';
import type { Observer } from './events.js';
import type { Pace } from './pace.js';
import type { Bench } from './planning.js';
import type { Recording } from './recording.js';
import { runSideBySide } from './side-by-side.js';
import { doubtAboutSlices, werePlacedAlike } from './slice-proof.js';
import type { SliceTally } from './slice-tally.js';
import type { TrialOutcome } from './trial.js';
import { Turn } from './turn.js';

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

/** Runs each case once under every variant, in this order of variants, taking turns as closely as the case may. */
export async function runRound(
  run: RunContext,
  { number, variants, cases }: Round<Variant, Case>,
): Promise<void> {
  const turns = variants.map((variant) => turnOf(run, number, variant));
  announce(run, number, variants[0]!.name);
  const inRounds = cases.filter((each) => interleaveOf(run, each) === 'rounds');
  if (inRounds.length > 0) await runWhole(run, turns, inRounds, 'rounds');
  for (const each of cases.filter((other) => !inRounds.includes(other))) {
    const isDone = interleaveOf(run, each) === 'slices' && (await runSliced(run, turns, each));
    if (isDone) continue;
    const { plan, testbed } = run.bench;
    if (testbed.runInSlices && startsSideBySide(plan.experiment, each)) await runBackToBack(run, turns, each);
    else await runWhole(run, turns, [each], 'trials');
  }
}

/** As planned, unless the machine had no room for resident nodes, or slices have proved unsound. */
function interleaveOf({ bench: { plan, testbed }, tally }: RunContext, each: Case): Interleave {
  const { residentNodes, variants } = plan.experiment;
  if (residentNodes > 1 && !testbed.runInSlices)
    return each.interleave === 'rounds' || (plan.job.spec.interleave !== 'trials' && !shareOneNode(variants))
      ? 'rounds'
      : 'trials';
  return tally.hasGivenUp(each) ? 'trials' : each.interleave;
}

async function runWhole(
  run: RunContext,
  turns: Turn[],
  cases: Case[],
  interleave: Interleave,
): Promise<void> {
  const { plan, testbed } = run.bench;
  const needsFreshKubelet =
    interleave === 'rounds' && testbed.runInSlices !== undefined && !shareOneNode(plan.experiment.variants);
  for (const turn of turns) {
    announce(run, turn.round, turn.variant.name);
    await turn.start(run.isSuspect || needsFreshKubelet);
    run.isSuspect = false;
    for (const each of cases) {
      await store(run, each, await turn.runTrial(each, interleave));
      await turn.clear();
    }
  }
}

async function runBackToBack(run: RunContext, turns: Turn[], each: Case): Promise<void> {
  for await (const outcome of runSideBySide(run.bench.testbed, turns, each, 'trials'))
    await store(run, each, outcome);
  await clearAll(turns);
}

async function clearAll(turns: readonly Turn[]): Promise<void> {
  for (const turn of turns.toReversed()) {
    await turn.resume();
    await turn.clear();
  }
}

/** False when the case is to be run again in whole trials. */
async function runSliced(run: RunContext, turns: Turn[], each: Case): Promise<boolean> {
  const { bench, recording } = run;
  const outcomes: TrialOutcome[] = [];
  for await (const outcome of runSideBySide(bench.testbed, turns, each, 'slices')) outcomes.push(outcome);
  const valid = outcomes.map(({ trial }) => trial).filter(({ status }) => status === 'ok');
  const doubt = doubtAboutSlices(valid);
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

function announce(run: RunContext, round: number, variant: string): void {
  if (run.announced === `${round} ${variant}`) return;
  run.announced = `${round} ${variant}`;
  run.onEvent?.({ type: 'variant', round, rounds: run.pace.outlook.rounds, variant });
}

async function store(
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

function turnOf({ bench, recording, collectors, hide }: RunContext, round: number, variant: Variant): Turn {
  const { plan, testbed, signal, podTimeoutMs } = bench;
  const { kubernetes, configuresKubelet } = plan.provider.capabilities;
  const { name } = variant;
  return new Turn({
    testbed,
    round,
    variant,
    signal,
    collectors,
    hide,
    podTimeoutMs,
    canReset: kubernetes && configuresKubelet,
    warmUp: plan.experiment.warmUp,
    saveLog: (daemon, text) => recording.addDaemonLog(`round-${round}/${name}/node/${daemon}`, hide(text)),
    onKubeletConfig: (config) => recording.addKubeletConfig(name, config),
    onReset: (cause) =>
      recording.warn({
        code: 'node-reset',
        message: `The kubelet of ${name} was reset in round ${round}: ${cause}.`,
      }),
  });
}
