import { sum } from 'simple-statistics';
import { parseBytes, parseMillicores } from '../base/quantity.js';

export type Resource = 'cpu' | 'memory';

type Amounts = Partial<Record<Resource, string | null>> | null;

export interface Container {
  name?: string;
  resources?: { requests?: Amounts; limits?: Amounts } | null;
  restartPolicy?: string | null;
}

export interface PodSpec extends Pick<Container, 'resources'> {
  containers: readonly Container[];
  initContainers?: readonly Container[] | null;
  overhead?: Amounts;
}

/** In the order that they start. */
export function containersOf<Each>(spec: {
  containers: readonly Each[];
  initContainers?: readonly Each[] | null;
}): Each[] {
  return [...(spec.initContainers ?? []), ...spec.containers];
}

/** What the scheduler and the kubelet count against the node, in millicores or bytes. */
export function podRequestOf(spec: PodSpec, resource: Resource): number {
  // Init containers run one at a time, each beside the sidecars that came before it.
  let sidecars = 0;
  let initPeak = 0;
  for (const container of spec.initContainers ?? []) {
    initPeak = Math.max(initPeak, sidecars + requestOf(container, resource));
    if (container.restartPolicy === 'Always') sidecars += requestOf(container, resource);
  }
  const lasting = sidecars + sum(spec.containers.map((container) => requestOf(container, resource)));
  // A pod-level limit stands in only where no container has a request.
  const ofPod = amountOf(spec.resources?.requests?.[resource], resource);
  const requested = Math.max(initPeak, lasting, ofPod) || limitOf(spec, resource);
  return requested + amountOf(spec.overhead?.[resource], resource);
}

/** A limit stands in for a missing request, as the API server has it. */
export function requestOf({ resources }: Container, resource: Resource): number {
  return amountOf(resources?.requests?.[resource] ?? resources?.limits?.[resource], resource);
}

export function limitOf({ resources }: Container, resource: Resource): number {
  return amountOf(resources?.limits?.[resource], resource);
}

function amountOf(quantity: string | null | undefined, resource: Resource): number {
  return (resource === 'cpu' ? parseMillicores : parseBytes)(quantity ?? '0') ?? 0;
}
