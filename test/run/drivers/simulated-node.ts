import { vi } from 'vitest';
import { createCollector } from '../../../src/collect/collectors.js';
import { runTrial } from '../../../src/run/trial.js';
import { planOf } from '../../support/plans.js';
import { clock } from './simulated-clock.js';

/** What `date +%s%N` prints on the node. */
async function runOnNode() {
  return { stdout: `${BigInt(Math.round(clock.onNode() * 1000)) * 1000n}\n` };
}

/** One trial of a built-in workload, on a node whose every delay the test chooses. */
export async function simulatedTrial(workload, { launch, ...cluster }, round = 1) {
  const { experiment } = await planOf({ variants: [{ name: 'node' }], workloads: [workload] });
  const collectors = await Promise.all(
    experiment.collectors.filter(({ kind }) => kind === 'daemons').map(createCollector),
  );
  Object.assign(clock, { nowMs: 0, stepMs: 0 });
  const now = vi.spyOn(performance, 'now').mockImplementation(() => clock.nowMs);
  let count = 0;
  const node = {
    cluster: { namespace: 'trials', nodeName: 'node', settle: async () => {}, runOnNode, ...cluster },
    async launch(plan) {
      const pod = { plan, name: `pod-${++count}`, probes: {}, requestedAtMs: clock.nowMs };
      launch?.(pod);
      return { ...pod, runningAtMs: clock.nowMs };
    },
  };
  const setting = {
    node,
    variant: experiment.variants[0],
    case: experiment.cases[0],
    collectors,
    hide: String,
    podTimeoutMs: 60_000,
    signal: new AbortController().signal,
  };
  try {
    return (await runTrial(setting, round)).trial;
  } finally {
    now.mockRestore();
  }
}
