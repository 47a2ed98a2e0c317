import type { V1PodList } from '@kubernetes/client-node';
import { formatCpuList } from '../base/cpuset.js';
import { DeadlineError, pollUntil, withDeadline } from '../base/waiting.js';
import { listPodResources, POD_RESOURCES_SOCKET, type ContainerResources } from './pod-resources.js';
import type { Owner } from './scrape/attribution.js';
import { DEFAULT_TIMEOUT_MS } from './sources.js';
import { TrialFault } from '../pods/bench-node.js';
import type { Scene } from './collector.js';
import type { Evidence } from './evidence.js';

const STATUS_POLL_MS = 100;

/** Asks the kubelet what it has assigned. */
export function readPodResources({ node: { cluster }, signal }: Scene): Promise<ContainerResources[]> {
  return withDeadline(
    { what: "the kubelet's answer", timeoutMs: DEFAULT_TIMEOUT_MS, signal },
    async (waiting) => {
      if (!cluster?.connectToSocket) throw new Error("only nodebench's own node offers the kubelet's socket");
      return listPodResources(await cluster.connectToSocket(POD_RESOURCES_SOCKET, waiting), waiting);
    },
  );
}

/** Records the kubelet's account of the workload, and fails the trial if the kernel's differs. */
export function witnessPlacement(
  { placement }: Pick<Evidence, 'placement'>,
  resources: readonly ContainerResources[],
  workload: Owner,
): void {
  if (!placement) return;
  const witness = "the kubelet's pod-resources API";
  const own = resources.find(
    ({ namespace, pod, container }) =>
      namespace === workload.namespace && pod === workload.pod && container === workload.container,
  );
  if (!own) throw misplaced(`${witness} does not list its pod`);
  const { cpus, memoryNodes } = (placement.assigned = {
    cpus: formatCpuList(own.cpus),
    memoryNodes: formatCpuList(own.memoryNodes),
    devices: own.devices.map((device) => ({ ...device, numaNodes: formatCpuList(device.numaNodes) })),
  });
  if (cpus !== (placement.exclusive ? placement.cpus : '')) {
    const actual = `${placement.exclusive ? 'was pinned to' : 'shared'} CPUs ${placement.cpus}`;
    throw misplaced(`it ${actual}, but ${witness} gives it ${cpus ? `CPUs ${cpus}` : 'no CPUs of its own'}`);
  }
  if (memoryNodes && placement.memoryNodes && memoryNodes !== placement.memoryNodes)
    throw misplaced(
      `it had the memory of NUMA nodes ${placement.memoryNodes}, but ${witness} gives it ${memoryNodes}`,
    );
}

function misplaced(problem: string): TrialFault {
  return new TrialFault('invalid', 'placement', problem);
}

/** The trial's containers by the runtime's IDs. The kubelet reports a new one up to a second after it starts. */
export async function readContainerIds(
  { node: { cluster }, signal }: Scene,
  awaited: Record<string, Owner | undefined>,
  timeoutMs: number,
): Promise<Map<string, Owner>> {
  const owners = new Map<string, Owner>();
  if (!cluster) return owners;
  const path = `/api/v1/namespaces/${cluster.namespace}/pods`;
  await pollUntil({ what: 'container IDs', timeoutMs, intervalMs: STATUS_POLL_MS, signal }, async () => {
    for (const { metadata, status } of (await cluster.client.json<V1PodList>(path, { signal })).items) {
      for (const { containerID, name: container } of status?.containerStatuses ?? []) {
        const owner = { namespace: metadata?.namespace, pod: metadata?.name ?? '', container };
        if (containerID) owners.set(containerID.replace(/^.*:\/\//, ''), owner);
      }
    }
    const isKnown = ({ namespace, pod }: Owner): boolean =>
      [...owners.values()].some((owner) => owner.namespace === namespace && owner.pod === pod);
    return Object.values(awaited).every((owner) => !owner || isKnown(owner));
  }).catch((error: unknown) => {
    if (!(error instanceof DeadlineError)) throw error;
  });
  return owners;
}
