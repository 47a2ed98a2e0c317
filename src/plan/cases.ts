import { threadsPerCore, type Machine } from '../base/machine.js';
import { MEBIBYTE, parseMillicores } from '../base/quantity.js';
import type { Job } from '../job/load.js';
import type { Scenario } from '../job/values.js';
import type { PodRequest } from '../testbed/testbed.js';
import type { JobWorkloads, ListedWorkload, Workload } from '../workload/load.js';
import { MIN_NEIGHBOUR_MILLICORES } from './reservation.js';
import type { PlannedVariant } from './variants.js';

const THREAD_VARIABLES = ['OMP_NUM_THREADS', 'MKL_NUM_THREADS', 'OPENBLAS_NUM_THREADS', 'GOMAXPROCS'];
// A memory aggressor's worker streams through 64 MiB.
const AGGRESSOR_BYTES = { base: 32 * MEBIBYTE, cpu: MEBIBYTE, memory: 66 * MEBIBYTE };

export interface PlannedPod extends Omit<PodRequest, 'env'> {
  threads: number | 'auto';
}

/** One workload in one scenario. Each variant runs every cell once a round. */
export interface Cell {
  /** Its place in the job's `workloads`. */
  index: number;
  scenario: Scenario;
  pod: PlannedPod;
  neighbour?: PlannedPod | undefined;
}

/** Half the node, in whole cores where that leaves any. */
export function millicoresOf({ cpus, source }: Workload, machine: Machine): number {
  if (source.kind === 'pod-starts') return 0;
  if (cpus !== undefined) return parseMillicores(cpus)!;
  const half = Math.floor(machine.cpus.length / 2);
  return Math.max(1, half - (half % threadsPerCore(machine))) * 1000;
}

export function planCells(
  job: Job,
  { listed, aggressor }: JobWorkloads,
  machine: Machine,
  allocatableMillicores: number,
): Cell[] {
  return listed.flatMap((item, index) => {
    const { workload, entry } = item;
    const millicores = millicoresOf(workload, machine);
    const pod: PlannedPod = {
      workload,
      qos: 'Guaranteed',
      millicores,
      memoryBytes: workload.memoryBytes,
      threads: threadsOf(workload, millicores),
    };
    const leftOver = Math.max(MIN_NEIGHBOUR_MILLICORES, allocatableMillicores - millicores);
    const scenarios =
      workload.source.kind === 'pod-starts' ? ['alone' as const] : (entry.scenarios ?? job.spec.scenarios);
    return scenarios.map((scenario): Cell => {
      if (scenario === 'alone') return { index, scenario, pod };
      if (scenario === 'colocated') return { index, scenario, pod, neighbour: colocatedPod(item, leftOver) };
      const { workers = machine.cpus.length, cpus } = job.spec.aggressor;
      const mode = scenario === 'aggressor' ? 'cpu' : 'memory';
      const neighbour: PlannedPod = {
        workload: aggressor,
        qos: 'Burstable',
        millicores: cpus === undefined ? leftOver : parseMillicores(cpus)!,
        memoryBytes: AGGRESSOR_BYTES.base + workers * AGGRESSOR_BYTES[mode],
        threads: workers,
        extraArgs: [mode, `${workers}`],
      };
      return { index, scenario, pod, neighbour };
    });
  });
}

/** Thread pools that size themselves see the cpuset, which differs between variants; so we size them. */
export function podRequest({ threads: own, ...pod }: PlannedPod, variant?: PlannedVariant): PodRequest {
  const threads = variant?.threads ?? own;
  const threadEnv = threads === 'auto' ? [] : THREAD_VARIABLES.map((name) => [name, `${threads}`] as const);
  return { ...pod, env: { ...Object.fromEntries(threadEnv), ...variant?.env } };
}

/** A workload's own `env` wins over its variant's, which would then silently change nothing. */
export function refuseOverruledEnv({ file }: Job, { index, pod }: Cell, variant: PlannedVariant): void {
  const asked = [...Object.keys(variant.env ?? {}), ...(variant.threads ? THREAD_VARIABLES : [])];
  const overruled = asked.find((name) => Object.hasOwn(pod.workload.env, name));
  if (!overruled) return;
  throw file.errorAt(
    ['workloads', index, 'env', overruled],
    `${pod.workload.name} sets ${overruled} itself, so variant ${variant.name} could not change it.`,
    'Take it out of the workload, and set it in each variant.',
  );
}

export function warmUpRequest(workload: Workload): PodRequest {
  return { workload, qos: 'Burstable', millicores: 10, memoryBytes: 64 * MEBIBYTE, env: {} };
}

export function mustBePinned({ millicores }: PlannedPod, variant: PlannedVariant): boolean {
  return variant.pins && millicores > 0 && millicores % 1000 === 0;
}

function colocatedPod({ entry, neighbour }: ListedWorkload, leftOver: number): PlannedPod {
  const millicores = entry.neighbour?.cpus === undefined ? leftOver : parseMillicores(entry.neighbour.cpus)!;
  return {
    workload: neighbour,
    qos: 'Burstable',
    millicores,
    memoryBytes: neighbour.memoryBytes,
    threads: threadsOf(neighbour, millicores),
    repeat: true,
  };
}

function threadsOf({ threads }: Workload, millicores: number): number | 'auto' {
  return threads ?? Math.ceil(millicores / 1000);
}
