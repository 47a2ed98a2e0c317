import type { V1Pod } from '@kubernetes/client-node';
import { groupKindOf, type KubeObject } from '../job/manifests.js';
import { CRD } from './order.js';

interface Condition {
  type: string;
  status: string;
  message?: string;
}

/** The fields of a stored object that tell whether it is ready, whatever its kind. */
export interface LiveObject extends KubeObject {
  spec?: { replicas?: number };
  status?: {
    conditions?: Condition[];
    phase?: string;
    observedGeneration?: number;
    desiredNumberScheduled?: number;
    numberAvailable?: number;
    readyReplicas?: number;
  };
}

export interface Shortfall {
  /** Follows the object's name. */
  problem: string;
  /** Waiting longer cannot help. */
  final?: boolean;
}

/** Why an object is not ready. Undefined when it is. */
export function shortfallOf(live: LiveObject): Shortfall | undefined {
  const { spec, status = {} } = live;
  const conditions = Array.isArray(status.conditions) ? status.conditions : [];
  const condition = (type: string): Condition | undefined => conditions.find((each) => each.type === type);
  const holds = (type: string): boolean => condition(type)?.status === 'True';
  const needs = (type: string): Shortfall | undefined => {
    const message = condition(type)?.message;
    return holds(type) ? undefined : { problem: `is not ${type}${message ? ` (${message})` : ''}` };
  };
  const counts = (ready = 0, wanted = 1): Shortfall | undefined =>
    ready >= wanted ? undefined : { problem: `has ${ready} of ${wanted} pods ready` };
  switch (groupKindOf(live)) {
    case 'DaemonSet.apps':
      // By the usual rule one with no pods is ready, and the variant would be measured without it.
      if (status.observedGeneration && !status.desiredNumberScheduled)
        return { problem: 'has no pod for this node: check its nodeSelector and affinity' };
      return counts(status.numberAvailable);
    case 'Deployment.apps':
    case 'StatefulSet.apps':
    case 'ReplicaSet.apps':
      return counts(status.readyReplicas, spec?.replicas);
    case 'Job.batch':
      return holds('Failed')
        ? { problem: `failed (${condition('Failed')?.message})`, final: true }
        : needs('Complete');
    case 'Pod':
      if (status.phase === 'Failed') return { problem: 'failed', final: true };
      return status.phase === 'Succeeded' ? undefined : needs('Ready');
    case CRD:
      return needs('Established');
    default:
      return condition('Ready') && needs('Ready');
  }
}

export function podName({ metadata }: V1Pod): string {
  return `${metadata?.namespace}/${metadata?.name}`;
}

export function isPodReady({ status }: V1Pod): boolean {
  return status?.conditions?.some((each) => each.type === 'Ready' && each.status === 'True') ?? false;
}

/** What keeps a pod from being ready, and the container to blame if one has run. */
export function podTrouble({ status }: V1Pod): { reason: string; container?: string } {
  const joined = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(': ');
  if (status?.reason) return { reason: joined(status.reason, status.message) };
  const unready = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])].find(
    ({ ready }) => !ready,
  );
  if (!unready) {
    const unmet = status?.conditions?.find((each) => each.status === 'False');
    return { reason: joined(unmet?.reason ?? status?.phase, unmet?.message) };
  }
  const { name: container, state, lastState } = unready;
  const ended = state?.terminated ?? lastState?.terminated;
  if (ended) {
    const how = joined(
      `ended with exit code ${ended.exitCode}`,
      ended.reason === 'Error' ? undefined : ended.reason,
    );
    return { reason: `container ${container} ${how}`, container };
  }
  if (state?.running) return { reason: `container ${container} runs, but is not ready`, container };
  return { reason: joined(`container ${container} waits`, state?.waiting?.reason, state?.waiting?.message) };
}
