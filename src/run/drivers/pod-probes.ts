import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from 'simple-statistics';
import { readKubeletCounters } from '../../collect/kubelet-counters.js';
import type { Sample } from '../../collect/scrape/exposition.js';
import {
  RELIST_PERIOD_MS,
  repeatedProbes,
  type PodProbes,
  type RepeatedProbe,
} from '../../experiment/drivers.js';
import { TrialFault } from '../../pods/bench-node.js';
import type { TrialContext } from '../trial-context.js';
import { awaitKubelet, measured, startPods } from './idle-pods.js';

const COUNTER = 'prober_probe_total';
// For the kubelet to sync each pod once more, and to report it Ready. Probes bunch just after a relist, so the half
// keeps the window's edges away from them.
const QUIET_MS = 2.5 * RELIST_PERIOD_MS;

interface PodProbe extends RepeatedProbe {
  pod: string;
}

/** Holds pods under their probes, and shares what the daemons use meanwhile among them. */
export async function measurePodProbes(
  context: TrialContext,
  { pods, durationMs }: PodProbes,
): Promise<void> {
  const { node, plan, evidence, signal } = context;
  await node.cluster!.settle(signal);
  const probes = (await startPods(context, pods)).flatMap(({ name }) =>
    repeatedProbes(plan.pods[0]!.spec).map((probe): PodProbe => ({ ...probe, pod: name! })),
  );
  await awaitKubelet(context, 'each probe to succeed once', async (waiting) => {
    for (;;) {
      const samples = await readCounters(context);
      if (probes.every((probe) => countsOf(samples, probe).passed > 0)) return;
      await sleep(RELIST_PERIOD_MS, undefined, { signal: waiting });
    }
  });
  await sleep(QUIET_MS, undefined, { signal });
  // The counters are read outside the window, since the kubelet works to serve them.
  const before = await readCounters(context);
  const countedFromMs = performance.now();
  const seconds = await measured(context, async () => {
    const startedAtMs = performance.now();
    await sleep(durationMs, undefined, { signal });
    return (performance.now() - startedAtMs) / 1000;
  });
  const countedMs = performance.now() - countedFromMs;
  proveProbes(probes, before, await readCounters(context), countedMs);
  const perPod = (metric: string): number => (evidence.metrics[metric] ?? NaN) / pods;
  const millicoresOf = (daemon: string): number => (1000 * perPod(`${daemon}_cpu_s`)) / seconds;
  const daemons = ['kubelet', 'runtime'];
  for (const daemon of daemons) {
    evidence.add(`${daemon}_cpu_per_pod_millicores`, millicoresOf(daemon));
    evidence.add(`${daemon}_memory_per_pod_bytes`, perPod(`${daemon}_memory_bytes`));
  }
  evidence.add('daemon_cpu_per_pod_millicores', sum(daemons.map(millicoresOf)));
  evidence.add('wall_s', seconds);
}

/** A node that skips or fails probes does other work, and would seem cheaper or dearer for it. */
function proveProbes(
  probes: readonly PodProbe[],
  before: readonly Sample[],
  after: readonly Sample[],
  elapsedMs: number,
): void {
  for (const probe of probes) {
    const [was, is] = [countsOf(before, probe), countsOf(after, probe)];
    const [passed, failed] = [is.passed - was.passed, is.failed - was.failed];
    const due = Math.floor(elapsedMs / probe.periodMs);
    // One may be under way at either end.
    if (failed === 0 && passed >= due - 1) continue;
    throw new TrialFault(
      'invalid',
      'probes',
      `of ${due} ${probe.type.toLowerCase()} probes due for ${probe.pod}, the kubelet counted ${passed} that succeeded and ${failed} that failed`,
    );
  }
}

function countsOf(
  samples: readonly Sample[],
  { pod, container, type }: PodProbe,
): { passed: number; failed: number } {
  const own = samples.filter(
    ({ labels }) => labels.pod === pod && labels.container === container && labels.probe_type === type,
  );
  const passed = own.find(({ labels }) => labels.result === 'successful')?.value ?? 0;
  return { passed, failed: sum(own.map(({ value }) => value)) - passed };
}

async function readCounters(context: TrialContext): Promise<Sample[]> {
  const samples = await readKubeletCounters(context, 'metrics/probes', [COUNTER]);
  return samples.filter(({ labels }) => labels.namespace === context.node.cluster!.namespace);
}
