import { setTimeout as sleep } from 'node:timers/promises';
import type { EmbeddedNode } from '../../cluster/embedded-node.js';
import { parsePodCpu } from '../../collect/cgroup-figures.js';
import type { NodeInsight } from '../kubernetes/pods.js';

const POLL_MS = 20;
// Asking takes the reserved CPUs from the daemons that start the pod, and its container follows well after its sandbox.
const SANDBOX_POLL_MS = 80;

export function insightInto({ shell, sandboxes }: EmbeddedNode): NodeInsight {
  return {
    async probeStarted({ uid }, signal) {
      await until(signal, async () => (await shell.order('list_containers', uid)) !== '', SANDBOX_POLL_MS);
      await until(signal, async () => (await shell.run(['has_probe', uid])).exitCode === 0);
    },
    // Left to itself, the kubelet stops a deleted pod only after its next look at the runtime, up to a second later.
    removeContainers: (pods, signal) =>
      until(signal, async () => {
        const uids = pods.map(({ uid }) => uid);
        try {
          await sandboxes.remove(uids, signal);
        } catch {
          // The kubelet may be stopping the same sandbox, and then one of us fails. containerd's log has the cause.
          return false;
        }
        return (await shell.order('list_containers', ...uids)) === '';
      }),
    readPodCpu: async ({ uid }) => parsePodCpu(await shell.order('show_pod_cpu', uid)),
  };
}

async function until(
  signal: AbortSignal,
  isDone: () => Promise<boolean>,
  intervalMs = POLL_MS,
): Promise<void> {
  while (!(await isDone())) await sleep(intervalMs, undefined, { signal });
}
