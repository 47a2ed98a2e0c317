import { allEnded } from '../base/waiting.js';
import type { Case, Interleave, Variant } from '../experiment/experiment.js';
import { shareOneNode, startsSideBySide } from '../experiment/residence.js';
import type { Round } from '../plan/schedule.js';
import type { Bench } from './planning.js';
import { announce, store, type RunContext } from './run-context.js';
import { clearAll, runSideBySide } from './side-by-side.js';
import { runSliced } from './sliced-trials.js';
import { Turn } from './turn.js';

/** Runs each case once under every variant, in this order of variants, taking turns as closely as the case may. */
export async function runRound(
  run: RunContext,
  { number, variants, cases }: Round<Variant, Case>,
): Promise<void> {
  const turns = variants.map((variant) => turnOf(run, number, variant));
  announce(run, number, variants[0]!.name);
  const inRounds = cases.filter((each) => interleaveOf(run, each) === 'rounds');
  if (inRounds.length > 0) await runWhole(run, turns, inRounds, 'rounds');
  else if (number === 1) await startTogether(run.bench, turns);
  for (const each of cases.filter((other) => !inRounds.includes(other))) {
    const isDone = interleaveOf(run, each) === 'slices' && (await runSliced(run, turns, each));
    if (isDone) continue;
    const { plan, testbed } = run.bench;
    if (testbed.runInSlices && startsSideBySide(plan.experiment, each)) await runBackToBack(run, turns, each);
    else await runWhole(run, turns, [each], 'trials');
  }
}

/** A new kubelet mostly waits, so resident nodes get their first ones at the same time. */
async function startTogether({ plan, testbed }: Bench, turns: readonly Turn[]): Promise<void> {
  if (testbed.runInSlices && plan.experiment.residentNodes === turns.length)
    await allEnded(turns.map((turn) => turn.start({ isWithOthers: true })));
}

/** As planned, unless the machine had no room for resident nodes, or slices have proved unsound. */
function interleaveOf({ bench: { plan, testbed }, tally }: RunContext, each: Case): Interleave {
  const { residentNodes, variants } = plan.experiment;
  if (each.interleave === 'rounds') return 'rounds';
  // Each switch between unlike variants is then a restart, so it is rare unless the job asks.
  if (residentNodes > 1 && !testbed.runInSlices)
    return plan.job.spec.interleave === 'trials' || shareOneNode(variants) ? 'trials' : 'rounds';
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
    await turn.start({ reset: run.isSuspect || needsFreshKubelet });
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
