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
        ...(exclusiveCpus > 0 && givesWholeCores(variant) && { wholeCores: true }),
        ...numaPromise(spec, container, variant, isFirstPod),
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

/** Where cores differ, the kubelet rounds their size down, and so may split the larger ones. */
function givesWholeCores({ node, machine: { cpus } }: PlannedVariant): boolean {
  return (
    hasCpuOption(node.kubelet.config, 'full-pcpus-only') && cpus.length % countDistinct(cpus, 'core') === 0
  );
}

/** The CPU and memory managers each prefer the fewest NUMA nodes that could hold a request. */
function numaPromise(
  spec: V1PodSpec,
  container: V1Container,
  variant: PlannedVariant,
  isFirstPod: boolean,
): Pick<ExpectedPlacement, 'numaNodes' | 'memoryNodes' | 'memoryBesideCpus'> {
  const { node, machine, existing, pins } = variant;
  const { config } = node.kubelet;
  const { topologyManagerPolicy: policy = 'none', topologyManagerScope: scope } = config;
  const pinsCpus = pins && exclusiveCpusOf(spec, container) > 0;
  const pinsMemory =
    config.memoryManagerPolicy === 'Static' &&
    qosClassOf(spec) === 'Guaranteed' &&
    !hasPodLevelResources(spec);
  if (policy === 'single-numa-node')
    return {
      ...(pinsCpus && { numaNodes: 1 }),
      ...(pinsMemory && { memoryNodes: 1, memoryBesideCpus: true }),
    };

  const nodeCount = countDistinct(machine.cpus, 'numaNode');
  const resources = containersOf(spec).flatMap((each) => Object.keys(each.resources?.limits ?? {}));
  const millicores = scope === 'pod' ? podRequestOf(spec, 'cpu') : requestOf(container, 'cpu');
  const numaNodes = pinsCpus && policy !== 'none' ? cpuNodesFor(millicores / 1000, variant) : 0;
  // Which nodes have huge pages is not known.
  const memoryNodes = resources.some((name) => name.startsWith('hugepages-'))
    ? Infinity
    : memoryNodesFor(podRequestOf(spec, 'memory'), machine);
  // Only restricted refuses a wider placement. The others give one when a node is taken, or the managers disagree.
  const isUncontested =
    isFirstPod &&
    !existing &&
    containersOf(spec).length === 1 &&
    (policy === 'none' || !resources.some((name) => name.includes('/'))) &&
    (numaNodes === 0 || !pinsMemory || Math.max(numaNodes, memoryNodes) === 1);
  if (policy !== 'restricted' && !isUncontested) return {};
  // The option takes CPUs from anywhere on the socket of the chosen node.
  const isAligned =
    numaNodes > 0 &&
    (!hasCpuOption(config, 'align-by-socket') || nodeCount === countDistinct(machine.cpus, 'socket'));
  return {
    ...(isAligned && { numaNodes }),
    ...(pinsMemory &&
      memoryNodes <= nodeCount && { memoryNodes, ...(isAligned && { memoryBesideCpus: true }) }),
  };
}

function cpuNodesFor(count: number, { machine, reservedCpus }: PlannedVariant): number {
  const free = machine.cpus.filter(({ id }) => !reservedCpus.includes(id));
  const sizes = [...groupBy(free, ({ numaNode }) => numaNode).values()]
    .map(({ length }) => length)
    .sort((a, b) => b - a);
  let missing = count;
  return sizes.filter((size) => (missing -= size) + size > 0).length;
}

function memoryNodesFor(bytes: number, { memoryBytes, cpus }: PlannedVariant['machine']): number {
  return Math.ceil(bytes / ((SURELY_FREE_SHARE * memoryBytes) / countDistinct(cpus, 'numaNode')));
}
