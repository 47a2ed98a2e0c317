import type { ContainerResources } from '../pod-resources.js';
import type { Labels } from './exposition.js';

const SPELLINGS = {
  namespace: ['namespace', 'pod_namespace', 'container_label_io_kubernetes_pod_namespace'],
  pod: ['pod', 'pod_name', 'container_label_io_kubernetes_pod_name'],
  container: ['container', 'container_name', 'container_label_io_kubernetes_container_name'],
};
export const OWNER_LABELS = Object.values(SPELLINGS).flat();
/** containerd names a container by this alone; its `namespace` is not Kubernetes's. */
export const CONTAINER_ID_LABEL = 'container_id';
// What cAdvisor calls the sandbox under some runtimes.
const SANDBOX = 'POD';

export interface Owner {
  namespace?: string | undefined;
  pod: string;
  container?: string | undefined;
}

/** What is known of the node beside a series' own labels. */
export interface Holdings {
  deviceLabel?: string | undefined;
  resources?: readonly ContainerResources[] | undefined;
  containersById?: ReadonlyMap<string, Owner> | undefined;
}

/** Whose a series is. A shared device has several owners, and a series of the whole node has none. */
export function ownersOf(labels: Labels, { deviceLabel, resources = [], containersById }: Holdings): Owner[] {
  const [namespace, pod, container] = Object.values(SPELLINGS).map((names) =>
    names.map((name) => labels[name]).find(Boolean),
  );
  if (pod) return [{ namespace, pod, container: container === SANDBOX ? undefined : container }];
  const known = containersById?.get(labels[CONTAINER_ID_LABEL] ?? '');
  if (known) return [known];
  const device = deviceLabel && labels[deviceLabel];
  if (!device) return [];
  // A time-sliced device is handed out as ID::0, ID::1 and so on.
  const isIt = (id: string): boolean => id === device || id.replace(/::\d+$/, '') === device;
  return resources
    .filter(({ devices }) => devices.some(({ ids }) => ids.some(isIt)))
    .map((holder) => ({ namespace: holder.namespace, pod: holder.pod, container: holder.container }));
}

/** A pod's series. cAdvisor also gives the pod's total and its sandbox, which would count its work twice. */
export function seriesOfPod<T extends { owners: readonly Owner[] }>(
  series: readonly T[],
  wanted: Owner,
): T[] {
  const isPod = ({ namespace = wanted.namespace, pod }: Owner): boolean =>
    pod === wanted.pod && namespace === wanted.namespace;
  const all = series.filter(({ owners }) => owners.some(isPod));
  const ofContainers = all.filter(({ owners }) => owners.some((owner) => isPod(owner) && owner.container));
  return ofContainers.length > 0 ? ofContainers : all;
}
