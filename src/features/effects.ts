import { cpusInBoth, formatCpuList, parseCpuList } from '../base/cpuset.js';
import { groupBy } from '../base/group-by.js';
import { countDistinct, threadsPerCore, type Cpu } from '../base/machine.js';
import { formatMebibytes } from '../base/quantity.js';
import type { ExpectedPlacement, PodPlan, Variant } from '../experiment/experiment.js';
import { qosClassOf } from '../experiment/pinning.js';
import { containersOf, limitOf, requestOf, type Container } from '../experiment/pod-resources.js';
import type { PlacementRecord } from '../pods/probe-record.js';
import { knownMinor } from './gates.js';

/** What a trial's probe read inside one container. */
export interface SeenContainer {
  pod: PodPlan;
  name: string;
  inside: PlacementRecord;
}

/** All that a trial saw. It has passed the placement proof, so each container is as `ExpectedPlacement` says. */
export interface Seen {
  variant: Variant;
  containers: readonly SeenContainer[];
  /** The kubelet's own counters after the trial, by metric name. */
  counters: ReadonlyMap<string, number>;
}

/** Undefined when the trial shows the feature neither at work nor failing. */
export type Finding = { evidence: string } | { failure: string } | undefined;
export type Effect = (seen: Seen) => Finding;

interface Subject extends SeenContainer {
  variant: Variant;
  spec: Container;
  expected: ExpectedPlacement;
  /** Its CPUs, if they are its own. */
  exclusive: Cpu[];
}

// The kubelet's eventedPlegMaxStreamRetries. After that many, it polls for the rest of its life.
const MAX_STREAM_ERRORS = 5;
// The kernel rounds memory limits down to whole pages.
const LARGEST_PAGE_BYTES = 65_536;

/** Reads each container. One failure outweighs any evidence. */
function inContainers(read: (subject: Subject) => Finding | string | false): Effect {
  return ({ variant, containers }) => {
    const findings = containers.map((seen) => {
      const expected = seen.pod.probed[seen.name]!;
      const spec = containersOf(seen.pod.spec).find(({ name }) => name === seen.name)!;
      const exclusive = variant.machine.cpus.filter(
        ({ id }) => expected.exclusiveCpus > 0 && seen.inside.cpus.includes(id),
      );
      const finding = read({ ...seen, variant, spec, expected, exclusive });
      return typeof finding === 'string' ? { evidence: finding } : finding || undefined;
    });
    return findings.find((each) => each && 'failure' in each) ?? findings.find(Boolean);
  };
}

const cpusOf = ({ inside }: Subject): string => `CPUs ${formatCpuList(inside.cpus)}`;

export const exclusiveCpus = inContainers(
  (it) => it.exclusive.length > 0 && `a container had ${cpusOf(it)} to itself`,
);

export const wholeCores = inContainers(
  (it) => it.expected.wholeCores === true && `${cpusOf(it)} are whole cores`,
);

export const oneCpuPerCore = inContainers(
  (it) =>
    it.exclusive.length > 1 &&
    countDistinct(it.exclusive, 'core') === it.exclusive.length &&
    `${cpusOf(it)} are each on a core of their own`,
);

export const evenOverNumaNodes = inContainers((it) => {
  const shares = [...groupBy(it.exclusive, ({ numaNode }) => numaNode).values()].map(({ length }) => length);
  const isEven =
    Math.max(...shares) - Math.min(...shares) <=
    (it.expected.wholeCores ? threadsPerCore(it.variant.machine) : 1);
  return shares.length > 1 && isEven && `${cpusOf(it)} are spread evenly over ${shares.length} NUMA nodes`;
});

export const oneSocket = inContainers(
  (it) =>
    countDistinct(it.exclusive, 'numaNode') > 1 &&
    countDistinct(it.exclusive, 'socket') === 1 &&
    `${cpusOf(it)} span NUMA nodes of one socket`,
);

export const oneL3Cache = inContainers(
  (it) =>
    it.exclusive.length > 1 && countDistinct(it.exclusive, 'l3') === 1 && `${cpusOf(it)} share one L3 cache`,
);

export const reservedCpusUnused = inContainers(
  (it) =>
    it.exclusive.length === 0 &&
    cpusInBoth(it.inside.cpus, it.variant.reservedCpus).length === 0 &&
    `the shared pool, ${cpusOf(it)}, has no reserved CPU`,
);

export const alignedCpus = inContainers(
  (it) =>
    it.expected.numaNodes !== undefined &&
    it.exclusive.length > 0 &&
    countDistinct(it.exclusive, 'numaNode') < countDistinct(it.variant.machine.cpus, 'numaNode') &&
    `${cpusOf(it)} are on NUMA node ${[...new Set(it.exclusive.map(({ numaNode }) => numaNode))].join()}`,
);

export const confinedMemory = inContainers(({ expected, inside, variant }) => {
  const count = parseCpuList(inside.memory_nodes)?.length ?? 0;
  const isConfined = count > 0 && count < countDistinct(variant.machine.cpus, 'numaNode');
  return (
    expected.memoryNodes !== undefined &&
    isConfined &&
    `a container had only the memory of NUMA node ${inside.memory_nodes}`
  );
});

export const noQuota = inContainers(
  ({ exclusive, spec, inside }) =>
    exclusive.length === 0 &&
    limitOf(spec, 'cpu') > 0 &&
    inside.quota_cpus === 0 &&
    'a container with a CPU limit had no CFS quota',
);

export const quotaPeriod = inContainers(
  ({ expected, inside }) =>
    !!expected.quota &&
    inside.quota_period_ms === expected.quota.periodMs &&
    `a container's CFS period was ${inside.quota_period_ms} ms`,
);

export const quotaOfExclusiveCpus = inContainers(({ exclusive, inside, variant }) => {
  const { config } = variant.node.kubelet;
  if (exclusive.length === 0 || inside.quota_cpus === null || config.cpuCFSQuota === false) return false;
  const isDisabled = (config.featureGates as Record<string, boolean>).DisableCPUQuotaWithExclusiveCPUs;
  const finding = `a container with exclusive CPUs had ${inside.quota_cpus === 0 ? 'no' : 'a'} CFS quota`;
  return (inside.quota_cpus === 0) === isDisabled ? finding : { failure: finding };
});

export const seccompFilter = inContainers(
  ({ expected, pod, name }) =>
    expected.seccomp === true &&
    !pod.spec.securityContext?.seccompProfile &&
    !pod.spec.containers.find((each) => each.name === name)?.securityContext?.seccompProfile &&
    'a container that names no profile ran under a seccomp filter',
);

export const memoryProtection = inContainers(({ spec, inside, variant: { node } }) => {
  const { memory_min_bytes: min = null, memory_high_bytes: high } = inside;
  // Later releases choose among memory.min and memory.low by a policy of their own.
  const isKnown = !node.kubelet.binary && knownMinor({ release: node.kubelet.version }) !== undefined;
  const request = requestOf(spec, 'memory');
  if (isKnown && request > 0 && !(min !== null && Math.abs(min - request) < LARGEST_PAGE_BYTES))
    return {
      failure: `a container that requests ${formatMebibytes(request)} had ${limit('memory.min', min)}`,
    };
  const set = [...(min ? [limit('memory.min', min)] : []), ...(high ? [limit('memory.high', high)] : [])];
  return set.length > 0 && `a container had ${set.join(' and ')}`;
});

/** LimitedSwap gives swap only to a container of a Burstable pod that may grow past its memory request. */
export function maySwap(pod: PodPlan, container: Container): boolean {
  const request = requestOf(container, 'memory');
  return qosClassOf(pod.spec) === 'Burstable' && request > 0 && request !== limitOf(container, 'memory');
}

export const swapLimit = inContainers(({ pod, spec, inside }) => {
  if (!maySwap(pod, spec)) return false;
  const { swap_max_bytes: bytes = null } = inside;
  const finding = `a Burstable container had ${limit('memory.swap.max', bytes)}`;
  return bytes !== null && bytes > 0 ? finding : { failure: finding };
});

export const mappedUsers = inContainers(({ pod, inside: { host_uid: uid } }) => {
  if (pod.spec.hostUsers !== false) return false;
  if (uid) return `a container's root was user ${uid} of the host`;
  return {
    failure: uid === 0 ? "a container's root was the host's" : "a container's uid_map could not be read",
  };
});

export const PLEG_COUNTERS = [
  'kubelet_evented_pleg_connection_error_count',
  'kubelet_evented_pleg_connection_latency_seconds_count',
];

export const containerEvents: Effect = ({ counters }) => {
  const [errors, events] = PLEG_COUNTERS.map((name) => counters.get(name));
  if (errors === undefined || events === undefined) return undefined;
  if (errors >= MAX_STREAM_ERRORS)
    return {
      failure: `the runtime's event stream failed ${errors} times, and the kubelet went back to polling`,
    };
  return events > 0
    ? { evidence: "the kubelet counted container events from the runtime's stream" }
    : { failure: 'the kubelet counted no container event from the runtime' };
};

function limit(file: string, bytes: number | null): string {
  if (bytes === null) return `no readable ${file}`;
  return `${file} at ${bytes < 0 ? 'max' : formatMebibytes(bytes)}`;
}
