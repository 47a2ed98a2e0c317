import { setTimeout as sleep } from 'node:timers/promises';
import type { EmbeddedNode } from '../../cluster/embedded-node.js';
import { parsePodCpu } from '../../collect/cgroup-figures.js';
import type { NodeInsight, PodIdentity } from '../kubernetes/pods.js';

const POLL_MS = 20;
// Asking takes the reserved CPUs from the daemons that start the pod, so it is rare until the start is near.
const EARLY_POLL_MS = 60;

export function insightInto({ shell, sandboxes }: EmbeddedNode): NodeInsight {
  let deletedUids: string[] = [];

  // The kubelet would remove them too, but a minute's worth at once and in the middle of a trial.
  async function removeOldSandboxes(signal: AbortSignal): Promise<void> {
    const stillHeld = await shell.order('list_pods', ...deletedUids);
    const released = deletedUids.filter((uid) => !stillHeld.includes(uid));
    if (await succeeds(sandboxes.remove(released, signal)))
      deletedUids = deletedUids.filter((uid) => stillHeld.includes(uid));
  }

  return {
    async probeStarted({ uid }, signal) {
      const hasSandboxAndContainer = async (): Promise<boolean> =>
        (await shell.order('list_containers', uid)).includes('\n');
      await until(signal, hasSandboxAndContainer, EARLY_POLL_MS);
      await until(signal, async () => (await shell.run(['has_probe', uid])).exitCode === 0);
    },
    // Left to itself, the kubelet stops a young pod only after its next look at the runtime, up to a second later.
    async stopContainers(pods, signal) {
      const uids = uidsOf(pods.filter(({ hasStarted }) => hasStarted));
      await Promise.all([
        until(signal, () => succeeds(sandboxes.stop(uids, signal))),
        removeOldSandboxes(signal),
      ]);
    },
    async containersGone(pods, signal) {
      // The kubelet may yet start a pod that it had not got to, until it removes the pod's own cgroup.
      const unstarted = uidsOf(pods.filter(({ hasStarted }) => !hasStarted));
      if (unstarted.length > 0)
        await until(signal, async () => (await shell.order('list_pods', ...unstarted)) === '');
      await until(signal, async () => (await shell.order('list_containers', ...uidsOf(pods))) === '');
      deletedUids.push(...uidsOf(pods));
    },
    readPodCpu: async ({ uid }) => parsePodCpu(await shell.order('show_pod_cpu', uid)),
  };
}

function uidsOf(pods: readonly PodIdentity[]): string[] {
  return pods.map(({ uid }) => uid);
}

/** The kubelet may be at work on the same sandbox, and then one of us fails. containerd's log has the cause. */
function succeeds(call: Promise<void>): Promise<boolean> {
  return call.then(
    () => true,
    () => false,
  );
}

async function until(
  signal: AbortSignal,
  isDone: () => Promise<boolean>,
  intervalMs = POLL_MS,
): Promise<void> {
  while (!(await isDone())) await sleep(intervalMs, undefined, { signal });
}
