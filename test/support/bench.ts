import { createCollector } from '../../src/collect/collectors.js';
import { loadJob } from '../../src/job/load.js';
import { describeRun } from '../../src/run/describe-run.js';
import { reporterFor } from '../../src/run/events.js';
import { gatherPlanInput, withBench } from '../../src/run/planning.js';
import { Recording } from '../../src/run/recording.js';
import { runRounds } from '../../src/run/rounds.js';
import { runTrial } from '../../src/run/trial.js';

/** Lends the running node of this job file. `activate` keeps no logs unless told how. */
export async function withBenchOf<Result>(path: string, use: (bench) => Promise<Result>) {
  const reporter = reporterFor({});
  return withBench(await gatherPlanInput(await loadJob(path), reporter), reporter, (bench) => {
    const activate = (variant, activation = {}) =>
      bench.testbed.activate(variant, {
        signal: bench.signal,
        round: 1,
        saveLog: async () => {},
        ...activation,
      });
    return use({ ...bench, ...bench.plan.experiment, activate });
  });
}

/** One trial that expects what `variant` promises, whichever kubelet the node really runs. */
export async function trialOn(node, { collectors: specs, signal, podTimeoutMs }, variant, planned) {
  const collectors = await Promise.all(specs.map(createCollector));
  const setting = {
    node,
    variant,
    case: planned,
    collectors,
    signal,
    podTimeoutMs,
    hide: String,
    interleave: 'rounds',
  };
  const { trial } = await runTrial(setting, 1);
  await node.clear(signal);
  return trial;
}

/** The real rounds, stored in `out`, on what `adapt` makes of each activated node. */
export async function runRoundsWith(bench, out, adapt, observer = {}) {
  const activate = async (variant, activation) => adapt(await bench.testbed.activate(variant, activation));
  const recording = await Recording.start(out, describeRun(bench.plan, bench.inventory), observer);
  await runRounds({ ...bench, testbed: { activate } }, recording, observer);
}

/** The variant, on a kubelet with these settings and flags instead of its own. */
export function withConfig(variant, config, args = []) {
  return { ...variant, node: { ...variant.node, kubelet: { ...variant.node.kubelet, config, args } } };
}
