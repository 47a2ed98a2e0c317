import { plural } from '../analysis/wording.js';
import {
  cpusInBoth,
  cpusWithout,
  formatCpuList,
  parseCpuList,
  sameCpus,
  type CpuSet,
} from '../base/cpuset.js';
import type { ExpectedPlacement, Variant } from '../experiment/experiment.js';
import type { PlacementFields } from '../pods/probe-record.js';

// systemd rounds a quota up to a hundredth of a CPU.
const QUOTA_TOLERANCE_CPUS = 0.011;
const SECCOMP_MODE_FILTER = 2;

/** A container as its probe saw it. */
export interface Sighting {
  /** Starts a sentence about it, such as `its neighbour`. */
  subject: string;
  expected: ExpectedPlacement;
  seen: PlacementFields;
}

/** What breaks the plan's promise to a container, given all the node's others. Undefined when nothing does. */
export function placementProblem(
  sighting: Sighting,
  others: readonly Sighting[],
  variant: Variant,
): string | undefined {
  const taken = others.flatMap(({ expected, seen }) => (expected.exclusiveCpus > 0 ? seen.cpus : []));
  const cpuProblem = sighting.expected.exclusiveCpus > 0 ? pinningProblem : sharingProblem;
  const problem =
    cpuProblem(sighting, taken, variant) ?? memoryProblem(sighting, variant) ?? limitProblem(sighting);
  return problem && `${sighting.subject} ${problem}`;
}

export function movementProblem(atStart: PlacementFields, atEnd: PlacementFields): string | undefined {
  if (!sameCpus(atStart.cpus, atEnd.cpus))
    return `its CPUs changed from ${formatCpuList(atStart.cpus)} to ${formatCpuList(atEnd.cpus)} while it ran`;
  if (atStart.memory_nodes !== atEnd.memory_nodes) return 'its memory nodes changed while it ran';
  return atStart.quota_cpus === atEnd.quota_cpus ? undefined : 'its CFS quota changed while it ran';
}

function sharingProblem(
  { seen: { cpus } }: Sighting,
  taken: CpuSet,
  { sharedPool }: Variant,
): string | undefined {
  const expected = cpusWithout(sharedPool, taken);
  if (sameCpus(cpus, expected)) return undefined;
  // As when the kubelet never took back an ended container's CPUs.
  const lost = cpusWithout(expected, cpus);
  const leak =
    lost.length > 0 ? `; CPUs ${formatCpuList(lost)} have leaked, or another container holds them` : '';
  return `should share CPUs ${formatCpuList(expected)}, but it ran on CPUs ${formatCpuList(cpus)}${leak}`;
}

function pinningProblem(
  { expected, seen: { cpus } }: Sighting,
  taken: CpuSet,
  { machine, reservedCpus }: Variant,
): string | undefined {
  const actual = `it ran on CPUs ${formatCpuList(cpus)}`;
  if (cpus.length !== expected.exclusiveCpus)
    return `should be pinned to ${plural(expected.exclusiveCpus, 'CPU')}, but ${actual}`;
  const [reserved, contested] = [cpusInBoth(cpus, reservedCpus), cpusInBoth(cpus, taken)];
  if (reserved.length > 0) return `was pinned to reserved CPUs ${formatCpuList(reserved)}`;
  if (contested.length > 0)
    return `was pinned to CPUs ${formatCpuList(contested)}, and so was another container`;
  const cores = machine.cpus.filter(({ id }) => cpus.includes(id)).map(({ core }) => core);
  const siblings = machine.cpus
    .filter(({ id, core }) => cores.includes(core) && !cpus.includes(id))
    .map(({ id }) => id);
  if (expected.wholeCores && siblings.length > 0)
    return `should have whole cores, but ${actual}, without their siblings ${formatCpuList(siblings)}`;
  const numaNodes = numaNodesOf(cpus, machine);
  if (numaNodes.length > (expected.numaNodes ?? Infinity))
    return `should be on ${plural(expected.numaNodes!, 'NUMA node')}, but ${actual}, on NUMA nodes ${formatCpuList(numaNodes)}`;
  return undefined;
}

function memoryProblem({ expected, seen }: Sighting, { machine }: Variant): string | undefined {
  if (expected.memoryNodes === undefined) return undefined;
  const nodes = parseCpuList(seen.memory_nodes) ?? [];
  if (nodes.length === 0) return 'should have pinned memory, but its memory nodes could not be read';
  if (nodes.length > expected.memoryNodes)
    return `should take memory from ${plural(expected.memoryNodes, 'NUMA node')}, but had NUMA nodes ${seen.memory_nodes}`;
  const ofCpus = numaNodesOf(seen.cpus, machine);
  if (!expected.memoryBesideCpus || expected.exclusiveCpus === 0 || cpusWithout(ofCpus, nodes).length === 0)
    return undefined;
  return `had its CPUs on NUMA nodes ${formatCpuList(ofCpus)}, but its memory on ${seen.memory_nodes}`;
}

function limitProblem({ expected: { quota, seccomp }, seen }: Sighting): string | undefined {
  if (seccomp && seen.seccomp !== SECCOMP_MODE_FILTER)
    return 'should run under a seccomp profile, but had none';
  if (seccomp === false && seen.seccomp !== 0)
    return 'should run without seccomp, but had a filter, perhaps one that the whole node inherits';
  if (quota === undefined) return undefined;
  const { quota_cpus: cpus, quota_period_ms: periodMs } = seen;
  if (cpus === null) return 'could not read its CFS quota, so that is not proved';
  const actual =
    cpus === 0 ? 'had none' : `had ${Number(cpus.toPrecision(4))} CPUs in periods of ${periodMs}ms`;
  if (quota === null) return cpus === 0 ? undefined : `should have no CFS quota, but ${actual}`;
  if (cpus > 0 && Math.abs(cpus - quota.cpus) <= QUOTA_TOLERANCE_CPUS && periodMs === quota.periodMs)
    return undefined;
  return `should have a CFS quota of ${quota.cpus} CPUs in periods of ${quota.periodMs}ms, but ${actual}`;
}

function numaNodesOf(cpus: CpuSet, machine: Variant['machine']): CpuSet {
  const nodes = machine.cpus.filter(({ id }) => cpus.includes(id)).map(({ numaNode }) => numaNode);
  return [...new Set(nodes)].sort((a, b) => a - b);
}
