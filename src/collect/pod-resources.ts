import type { Duplex } from 'node:stream';
import type { CpuSet } from '../base/cpuset.js';
import { GrpcClient } from '../kube/grpc.js';
import { EMPTY_MESSAGE, type Message } from '../kube/protobuf.js';

export const POD_RESOURCES_SOCKET = '/var/lib/kubelet/pod-resources/kubelet.sock';

/** What the kubelet has assigned to one container. */
export interface ContainerResources {
  namespace: string;
  pod: string;
  container: string;
  /** Empty unless they are exclusive. */
  cpus: CpuSet;
  /** Empty unless the memory manager placed it. */
  memoryNodes: number[];
  devices: { resource: string; ids: string[]; numaNodes: number[] }[];
}

/** Calls the kubelet's v1.PodResourcesLister/List over a connection to its socket, which it then closes. */
export async function listPodResources(socket: Duplex, signal: AbortSignal): Promise<ContainerResources[]> {
  const kubelet = new GrpcClient(socket, 'the kubelet');
  try {
    return decodePodResources(await kubelet.call('v1.PodResourcesLister/List', EMPTY_MESSAGE, signal));
  } finally {
    kubelet.close();
  }
}

/** The field numbers are those of k8s.io/kubelet/pkg/apis/podresources/v1/api.proto. */
export function decodePodResources(response: Message): ContainerResources[] {
  const numaNodesOf = (holder: Message): number[] =>
    holder.messages(3).flatMap((topology) => topology.messages(1).map((node) => node.integers(1)[0] ?? 0));
  const sorted = (numbers: number[]): number[] => [...new Set(numbers)].sort((a, b) => a - b);
  return response.messages(1).flatMap((pod) =>
    pod.messages(3).map((container) => ({
      namespace: pod.text(2),
      pod: pod.text(1),
      container: container.text(1),
      cpus: sorted(container.integers(3)),
      memoryNodes: sorted(container.messages(4).flatMap(numaNodesOf)),
      devices: container.messages(2).map((device) => ({
        resource: device.text(1),
        ids: device.texts(2),
        numaNodes: sorted(numaNodesOf(device)),
      })),
    })),
  );
}
