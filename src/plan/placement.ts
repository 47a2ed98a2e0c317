import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import { parseDurationMs } from '../base/duration.js';
import { groupBy } from '../base/group-by.js';
import { countDistinct } from '../base/machine.js';
import type { ExpectedPlacement } from '../experiment/experiment.js';
import { exclusiveCpusOf, hasPodLevelResources, qosClassOf } from '../experiment/pinning.js';
import { containersOf, limitOf, podRequestOf, requestOf } from '../experiment/pod-resources.js';
import { hasCpuOption } from '../job/kubelet-settings.js';
import type { PlannedVariant } from './variants.js';

const DEFAULT_PERIOD_MS = 100;
const MIN_QUOTA_MS = 1;
// Each NUMA node's memory is not known, so this much of an even share is taken to be free.
const SURELY_FREE_SHARE = 0.5;

/** What the kubelet's rules promise each container of a pod, by name. */
export function expectedPlacements(
  spec: V1PodSpec,
  variant: PlannedVariant,
  { hasCgroups, isFirstPod }: { hasCgroups: boolean; isFirstPod: boolean },
): Record<string, ExpectedPlacement> {
  const { config } = variant.node.kubelet;
  return Object.fromEntries(
    containersOf(spec).map((container) => {
      const exclusiveCpus = variant.pins ? exclusiveCpusOf(spec, container) : 0;
      const profile = container.securityContext?.seccompProfile ?? spec.securityContext?.seccompProfile;
      const isFiltered = profile ? profile.type !== 'Unconfined' : config.seccompDefault === true;
      const expected: ExpectedPlacement = {
        exclusiveCpus,
        ...(exclusiveCpus > 0 && hasCpuOption(config, 'full-pcpus-only') && { wholeCores: true }),
        ...(exclusiveCpus > 0 && numaPromise(spec, container, variant, isFirstPod)),
        ...memoryPromise(spec, container, variant),
        // A patched kubelet may be about the quota itself.
        ...(hasCgroups &&
          exclusiveCpus === 0 &&
          !variant.node.kubelet.binary && { quota: quotaOf(spec, container, variant) }),
        ...(isFiltered && !container.securityContext?.privileged && { seccomp: true }),
      };
      return [container.name, expected];
    }),
  );
}

function quotaOf(
  spec: V1PodSpec,
  container: V1Container,
  { node }: PlannedVariant,
): ExpectedPlacement['quota'] {
  const { cpuCFSQuota, cpuCFSQuotaPeriod } = node.kubelet.config;
  const millicores = limitOf(container, 'cpu') || limitOf(spec, 'cpu');
  if (millicores === 0 || cpuCFSQuota === false) return null;
  const periodMs = parseDurationMs(String(cpuCFSQuotaPeriod)) || DEFAULT_PERIOD_MS;
  return { cpus: Math.max(millicores / 1000, MIN_QUOTA_MS / periodMs), periodMs };
}

/** The topology manager prefers the fewest NUMA nodes that could hold a request. */
function numaPromise(
  spec: V1PodSpec,
  container: V1Container,
  { node, machine, reservedCpus, existing }: PlannedVariant,
  isFirstPod: boolean,
): Pick<ExpectedPlacement, 'numaNodes'> {
  const {
    topologyManagerPolicy: policy,
    topologyManagerScope: scope,
    memoryManagerPolicy,
  } = node.kubelet.config;
  if (policy === 'single-numa-node') return { numaNodes: 1 };
  const hasDevices = containersOf(spec).some(({ resources }) =>
    Object.keys(resources?.limits ?? {}).some((name) => name.includes('/')),
  );
  // best-effort admits a wider placement when CPUs are taken, or when memory or a device asks for one.
  const hasFreeChoice =
    isFirstPod &&
    !existing &&
    !hasDevices &&
    containersOf(spec).length === 1 &&
    (memoryManagerPolicy !== 'Static' || memoryNodesFor(requestOf(container, 'memory'), machine) === 1);
  if (policy !== 'restricted' && !(policy === 'best-effort' && hasFreeChoice)) return {};
  const free = machine.cpus.filter(({ id }) => !reservedCpus.includes(id));
  const sizes = [...groupBy(free, ({ numaNode }) => numaNode).values()]
    .map(({ length }) => length)
    .sort((a, b) => b - a);
  let missing = (scope === 'pod' ? podRequestOf(spec, 'cpu') : requestOf(container, 'cpu')) / 1000;
  return { numaNodes: sizes.filter((size) => (missing -= size) + size > 0).length };
}

function memoryPromise(
  spec: V1PodSpec,
  container: V1Container,
  { node, machine }: PlannedVariant,
): Pick<ExpectedPlacement, 'memoryNodes' | 'memoryBesideCpus'> {
  const { memoryManagerPolicy, topologyManagerPolicy: policy = 'none' } = node.kubelet.config;
  if (memoryManagerPolicy !== 'Static' || qosClassOf(spec) !== 'Guaranteed' || hasPodLevelResources(spec))
    return {};
  if (policy === 'single-numa-node') return { memoryNodes: 1, memoryBesideCpus: true };
  // Under a topology policy its memory follows its CPUs, however many NUMA nodes those need.
  const largestNode = Math.max(
    ...[...groupBy(machine.cpus, ({ numaNode }) => numaNode).values()].map(({ length }) => length),
  );
  const nodesForCpus =
    policy === 'none' ? 1 : Math.ceil(podRequestOf(spec, 'cpu') / 1000 / Math.max(1, largestNode / 2));
  const memoryNodes = Math.max(memoryNodesFor(podRequestOf(spec, 'memory'), machine), nodesForCpus);
  return {
    memoryNodes: Math.min(memoryNodes, countDistinct(machine.cpus, 'numaNode')),
    ...(policy === 'restricted' && exclusiveCpusOf(spec, container) > 0 && { memoryBesideCpus: true }),
  };
}

function memoryNodesFor(bytes: number, { memoryBytes, cpus }: PlannedVariant['machine']): number {
  return Math.ceil(bytes / ((SURELY_FREE_SHARE * memoryBytes) / countDistinct(cpus, 'numaNode')));
}
