import { expect, test, vi } from 'vitest';
import { clock } from './simulated-clock.js';
import { simulatedTrial } from './simulated-node.js';

vi.mock('node:timers/promises', () => import('./simulated-clock.js'));

const PODS = 4;

/** A node whose daemons use this many CPUs and bytes, and whose kubelet counts probes at these rates. */
function trialOn({
  kubelet = [0.02, 40e6],
  runtime = [0.1, 80e6],
  passing = 1,
  failing = 0,
  probe = 'exec',
} = {}) {
  const seconds = () => clock.nowMs / 1000;
  const usage = ([cpus, memoryBytes]) => ({ cpuSeconds: 7 + cpus * seconds(), memoryBytes });
  const line = (namespace, pod, result, count) =>
    `prober_probe_total{container="main",namespace="${namespace}",pod="pod-${pod}",probe_type="Readiness",result="${result}"} ${Math.floor(count)}\n`;
  // Only the last pod's probes go wrong, and a pod of its name in another namespace does well.
  const text = async () =>
    line('other', PODS, 'successful', seconds()) +
    Array.from({ length: PODS - 1 }, (_, pod) => line('trials', pod + 1, 'successful', seconds())).join('') +
    line('trials', PODS, 'successful', 1 + passing * seconds()) +
    line('trials', PODS, 'failed', failing * seconds());
  return simulatedTrial(
    { name: 'pod-probes', params: { pods: PODS, probe } },
    { client: { text }, readUsage: async () => ({ kubelet: usage(kubelet), runtime: usage(runtime) }) },
  );
}

test("the daemons' use during the window is shared among the pods", async () => {
  expect((await trialOn()).metrics).toMatchObject({
    kubelet_cpu_per_pod_millicores: 5,
    runtime_cpu_per_pod_millicores: 25,
    daemon_cpu_per_pod_millicores: 30,
    kubelet_memory_per_pod_bytes: 10e6,
    runtime_memory_per_pod_bytes: 20e6,
  });
});

test.each([
  ['kubelet', [0.06, 44e6]],
  ['runtime', [0.14, 84e6]],
])('10 millicores and 1 MB more for each pod in the %s show in its metrics alone', async (daemon, use) => {
  const [usual, dear] = [(await trialOn()).metrics, (await trialOn({ [daemon]: use })).metrics];
  const rises = Object.keys(usual)
    .filter((metric) => metric.includes('_per_pod_') && dear[metric] !== usual[metric])
    .map((metric) => [metric, dear[metric] - usual[metric]]);
  expect(Object.fromEntries(rises)).toEqual({
    [`${daemon}_cpu_per_pod_millicores`]: 10,
    [`${daemon}_memory_per_pod_bytes`]: 1e6,
    daemon_cpu_per_pod_millicores: 10,
  });
});

test.each([
  ['skips probes', { passing: 0.5 }, '5 that succeeded and 0 that failed'],
  ['has a probe fail', { failing: 0.1 }, '10 that succeeded and 1 that failed'],
])('a node that %s is not counted as cheap', async (_, node, counted) => {
  expect(await trialOn(node)).toMatchObject({
    status: 'invalid',
    reason: `of 10 readiness probes due for pod-4, the kubelet counted ${counted}`,
  });
});

test('pods without a probe need no proof', async () => {
  expect((await trialOn({ probe: 'none', passing: 0 })).status).toBe('ok');
});
