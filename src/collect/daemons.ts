import { sum } from 'simple-statistics';
import type { NodeUsage } from '../cluster/cgroup-figures.js';
import { programProbe } from '../pods/bench-node.js';
import type { Collector, Scene } from './collector.js';
import { outsideCpuSeconds } from './disturbance.js';
import { spanOf } from './frozen-time.js';

/** What the kubelet, the runtime and processes outside the node used during the measured work. */
export const daemonCollector: Collector = {
  window: 'work',
  async start(scene) {
    const { node, evidence } = scene;
    const [before, own] = [await node.cluster?.readUsage?.(), process.cpuUsage()];
    return async () => {
      const after = await node.cluster?.readUsage?.();
      const { user, system } = process.cpuUsage(own);
      const outside = before && after && (await usedOutside(scene, before, after, (user + system) / 1e6));
      evidence.add(
        'outside_cpu_s',
        outside && Math.max(0, outside),
        'this provider cannot tell its node from the rest of the machine',
      );
      const reason = 'this provider cannot see the daemon';
      for (const daemon of ['kubelet', 'runtime'] as const) {
        const cpuSeconds = (after?.[daemon].cpuSeconds ?? NaN) - (before?.[daemon].cpuSeconds ?? NaN);
        evidence.add(`${daemon}_cpu_s`, cpuSeconds, reason);
        evidence.add(`${daemon}_memory_bytes`, after?.[daemon].memoryBytes, reason);
      }
    };
  },
};

async function usedOutside(
  { variant: { machine }, pods, slices }: Scene,
  before: NodeUsage,
  after: NodeUsage,
  harnessSeconds: number,
): Promise<number> {
  if (!slices) return outsideCpuSeconds(before, after, machine) - harnessSeconds;
  // The harness sleeps through the slices. What it used went to starting the other variants' pods.
  const span = spanOf(await programProbe(pods[0]!).measurement);
  const busySeconds = sum(machine.cpus.map(({ id }) => slices.timesOf(id, span).busySeconds));
  return busySeconds - ((after.nodeCpuSeconds ?? NaN) - (before.nodeCpuSeconds ?? NaN));
}
