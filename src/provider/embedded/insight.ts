import { setTimeout as sleep } from 'node:timers/promises';
import type { NodeShell } from '../../cluster/node-shell.js';
import { parsePodCpu } from '../../collect/cgroup-figures.js';
import type { NodeInsight } from '../kubernetes/pods.js';

const POLL_MS = 15;

export function insightThrough(shell: NodeShell): NodeInsight {
  const until = async (signal: AbortSignal, isDone: () => Promise<boolean>): Promise<void> => {
    while (!(await isDone())) await sleep(POLL_MS, undefined, { signal });
  };
  return {
    probeStarted: ({ uid }, signal) =>
      until(signal, async () => (await shell.run(['has_probe', uid])).exitCode === 0),
    containersGone: (pods, signal) =>
      until(signal, async () => (await shell.order('list_containers', ...pods.map(({ uid }) => uid))) === ''),
    readPodCpu: async ({ uid }) => parsePodCpu(await shell.order('show_pod_cpu', uid)),
  };
}
