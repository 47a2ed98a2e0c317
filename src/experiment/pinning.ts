import { formatCpus } from '../base/quantity.js';
import {
  containersOf,
  limitOf,
  podRequestOf,
  requestOf,
  type Container,
  type PodSpec,
} from './pod-resources.js';

// The rules of pkg/apis/core/v1/helper/qos and of the static policy's guaranteedCPUs, in Kubernetes.

const RESOURCES = ['cpu', 'memory'] as const;

export function qosClassOf(spec: PodSpec): 'Guaranteed' | 'Burstable' | 'BestEffort' {
  if (!unguaranteed(spec)) return 'Guaranteed';
  const asks = (owner: Container): boolean =>
    RESOURCES.some((resource) => requestOf(owner, resource) + limitOf(owner, resource) > 0);
  return ownersOf(spec).some(asks) ? 'Burstable' : 'BestEffort';
}

/** What the static policy gives a container. An init container keeps its CPUs for as long as the pod lives. */
export function exclusiveCpusOf(spec: PodSpec, container: Container): number {
  return whyShared(spec, container) ? 0 : requestOf(container, 'cpu') / 1000;
}

/** Why the static policy leaves a container in the shared pool. Undefined when it pins it. */
export function whyShared(spec: PodSpec, container: Container): string | undefined {
  if (hasPodLevelResources(spec)) return 'the static policy skips a pod that has pod-level resources';
  const shortfall = unguaranteed(spec);
  if (shortfall) return `its pod is ${qosClassOf(spec)}: ${shortfall}`;
  const millicores = requestOf(container, 'cpu');
  if (millicores % 1000 === 0) return undefined;
  return `the static policy pins only whole CPUs, and it asks for ${formatCpus(millicores)}`;
}

export function hasPodLevelResources({ resources }: PodSpec): boolean {
  return Object.keys({ ...resources?.requests, ...resources?.limits }).length > 0;
}

function unguaranteed(spec: PodSpec): string | undefined {
  for (const owner of ownersOf(spec)) {
    const subject = owner.name ? `container ${owner.name}` : 'it';
    for (const resource of RESOURCES) {
      if (limitOf(owner, resource) === 0) return `${subject} has no ${resource} limit`;
      if (limitOf(owner, resource) !== requestOf(owner, resource))
        return `${subject} requests less ${resource} than its limit`;
    }
  }
  return undefined;
}

function ownersOf(spec: PodSpec): Container[] {
  return hasPodLevelResources(spec) ? [{ resources: podLevelResources(spec) }] : containersOf(spec);
}

/** The API server fills a missing pod-level request from the containers' before it looks at the limit. */
function podLevelResources(spec: PodSpec): Container['resources'] {
  const defaults = RESOURCES.flatMap((resource) => {
    const total = podRequestOf({ ...spec, resources: undefined }, resource);
    return total > 0 ? [[resource, resource === 'cpu' ? `${total}m` : `${total}`] as const] : [];
  });
  return { ...spec.resources, requests: { ...Object.fromEntries(defaults), ...spec.resources?.requests } };
}
