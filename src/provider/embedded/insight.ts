import { setTimeout as sleep } from 'node:timers/promises';
import type { EmbeddedNode } from '../../cluster/embedded-node.js';
import { parsePodCpu } from '../../collect/cgroup-figures.js';
import type { NodeInsight, PodIdentity } from '../kubernetes/node-insight.js';

const POLL_MS = 20;
// Asking takes the reserved CPUs from the daemons that we wait for, so it is rare until the end is near.
const SLOW_POLL_MS = 60;

export function insightInto({ shell, sandboxes }: EmbeddedNode): NodeInsight {
  const probedUids = new Set<string>();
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
      await until(signal, hasSandboxAndContainer, SLOW_POLL_MS);
      await until(signal, async () => (await shell.run(['has_probe', uid])).exitCode === 0);
      probedUids.add(uid);
    },
    // Left to itself, the kubelet stops a young pod only after its next look at the runtime, up to a second later.
    async stopProbes(pods, signal) {
      const uids = uidsOf(pods).filter((uid) => probedUids.has(uid));
      await Promise.all([
        until(signal, () => succeeds(sandboxes.stop(uids, signal))),
        removeOldSandboxes(signal),
      ]);
    },
    async containersGone(pods, signal) {
      const uids = uidsOf(pods);
      // The rest are left to the kubelet: it may yet start one, and its books on a batch take too long to overlap.
      const others = uids.filter((uid) => !probedUids.has(uid));
      await until(signal, async () => (await shell.order('list_containers', ...uids)) === '');
      for (const uid of uids) probedUids.delete(uid);
      deletedUids.push(...uids);
      if (others.length === 0) return;
      await until(signal, async () => (await shell.order('list_pods', ...others)) === '', SLOW_POLL_MS);
      await removeOldSandboxes(signal);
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
