import { setTimeout as sleep } from 'node:timers/promises';
import type { EmbeddedNode } from '../../cluster/embedded-node.js';
import { parsePodCpu } from '../../cluster/cgroup-figures.js';
import type { ContainerWatcher, PodIdentity } from '../../pods/container-watcher.js';

const POLL_MS = 20;
// Asking takes the reserved CPUs from the daemons that we wait for, so it is rare until the end is near.
const SLOW_POLL_MS = 60;
const STOP_TRIES = 3;

export function watchContainers(node: EmbeddedNode): ContainerWatcher {
  const { shell, sandboxes } = node;
  const probedUids = new Set<string>();
  const stoppedUids = new Set<string>();
  let deletedUids: string[] = [];

  // The kubelet would remove them too, but a minute's worth at once and in the middle of a trial.
  async function removeOldSandboxes(signal: AbortSignal): Promise<void> {
    const stillHeld = await shell.call('list_pods', ...deletedUids);
    const released = deletedUids.filter((uid) => !stillHeld.includes(uid));
    if (await succeeds(sandboxes.remove(released, signal)))
      deletedUids = deletedUids.filter((uid) => stillHeld.includes(uid));
  }

  async function stop(uids: readonly string[], signal: AbortSignal): Promise<void> {
    for (let tries = 0; tries < STOP_TRIES && !signal.aborted; tries++) {
      if (await succeeds(sandboxes.stop(uids, signal))) return uids.forEach((uid) => stoppedUids.add(uid));
    }
  }

  async function kubeletDone(signal: AbortSignal): Promise<void> {
    await until(signal, async () => (await shell.call('list_pods', ...deletedUids)) === '', SLOW_POLL_MS);
    await node.withRuntimeUnconfined(() => removeOldSandboxes(signal));
  }

  return {
    async probeStarted({ uid }, signal) {
      const hasSandboxAndContainer = async (): Promise<boolean> =>
        (await shell.call('list_containers', uid)).includes('\n');
      await until(signal, hasSandboxAndContainer, SLOW_POLL_MS);
      await until(signal, async () => (await shell.run(['has_probe', uid])).exitCode === 0);
      probedUids.add(uid);
    },
    // Left to itself, the kubelet stops a young pod only after its next look at the runtime, up to a second later.
    async stopProbes(pods, signal) {
      const uids = uidsOf(pods).filter((uid) => probedUids.has(uid));
      probedUids.clear();
      stoppedUids.clear();
      await node.withRuntimeUnconfined(() => Promise.all([stop(uids, signal), removeOldSandboxes(signal)]));
    },
    async containersGone(pods, signal) {
      const uids = uidsOf(pods);
      deletedUids.push(...uids);
      await until(signal, async () => (await shell.call('list_containers', ...uids)) === '');
      // The kubelet may yet start a pod that we did not stop, and its books on a batch take too long to overlap.
      if (uids.some((uid) => !stoppedUids.has(uid))) await kubeletDone(signal);
    },
    kubeletDone,
    readPodCpu: async ({ uid }) => parsePodCpu(await shell.call('show_pod_cpu', uid)),
  };
}

function uidsOf(pods: readonly PodIdentity[]): string[] {
  return pods.map(({ uid }) => uid);
}

/** The kubelet may be at work on the same sandbox, and then one of us fails. What we cannot do is left to it. */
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
