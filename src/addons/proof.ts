import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { cpusInBoth, formatCpuList, parseCpuList, type CpuSet } from '../base/cpuset.js';
import { DeadlineError, pollUntil } from '../base/waiting.js';
import type { NodeShell } from '../cluster/node-shell.js';
import { TrialFault } from '../pods/bench-node.js';
import { isPodReady, podName, podTrouble } from './readiness.js';

const POLL_MS = 100;

// Prints the CPUs of the containers with these IDs, under cgroup v1 or v2.
const SHOW_CPUS = `cd /sys/fs/cgroup
for id; do
  for file in cpuset/kubepods/pod*/"$id"/cpuset.effective_cpus cpuset/kubepods/*/pod*/"$id"/cpuset.effective_cpus \\
    kubepods/pod*/"$id"/cpuset.cpus.effective kubepods/*/pod*/"$id"/cpuset.cpus.effective; do
    if [ -f "$file" ]; then cat "$file"; fi
  done
done`;

/** The pods that are meant to run throughout a variant, unlike a Job's. */
export function lastingPods(pods: readonly V1Pod[]): V1Pod[] {
  return pods.filter(({ status }) => status?.phase === 'Running');
}

/** What has happened to the pods that were running when the add-ons became ready. Undefined when nothing has. */
export function addonProblem(atStart: readonly V1Pod[], now: readonly V1Pod[]): string | undefined {
  for (const before of atStart) {
    const pod = now.find(({ metadata }) => metadata?.uid === before.metadata?.uid);
    const subject = `add-on pod ${podName(before)}`;
    if (!pod) return `${subject} is gone`;
    if (pod.status?.phase === 'Succeeded') continue;
    if (!isPodReady(pod)) return `${subject} is not ready: ${podTrouble(pod).reason}`;
    if (containerIds([pod]).join() !== containerIds([before]).join()) return `${subject} has restarted`;
  }
  return undefined;
}

/** The CPU manager moves running containers off a new pod's exclusive CPUs only when it next reconciles. */
export async function awaitVacated(
  shell: Pick<NodeShell, 'call'>,
  pods: readonly V1Pod[],
  cpus: CpuSet,
  { timeoutMs, signal }: { timeoutMs: number; signal: AbortSignal },
): Promise<void> {
  const ids = containerIds(pods);
  if (ids.length === 0) return;
  try {
    await pollUntil({ what: 'the CPU manager', timeoutMs, intervalMs: POLL_MS, signal }, async () => {
      const lists = (await shell.call('sh', '-c', SHOW_CPUS, 'sh', ...ids)).split('\n').filter(Boolean);
      if (lists.length < ids.length)
        throw new TrialFault('invalid', 'addon', "an add-on's container has stopped");
      return lists.every((list) => cpusInBoth(parseCpuList(list) ?? cpus, cpus).length === 0);
    });
  } catch (error) {
    if (!(error instanceof DeadlineError)) throw error;
    throw new TrialFault(
      'invalid',
      'placement',
      `an add-on stayed on its exclusive CPUs ${formatCpuList(cpus)}`,
    );
  }
}

function containerIds(pods: readonly V1Pod[]): string[] {
  return pods
    .flatMap(({ status }): V1ContainerStatus[] => [
      ...(status?.initContainerStatuses ?? []),
      ...(status?.containerStatuses ?? []),
    ])
    .filter(({ state }) => state?.running)
    .map(({ containerID = '' }) => containerID.replace(/^.*\/\//, ''));
}
