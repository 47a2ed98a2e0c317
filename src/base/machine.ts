import { z } from 'zod';
import { formatCpuList } from './cpuset.js';

const cpuSchema = z.object({
  id: z.number(),
  /** Unique across sockets: hardware threads of one core share it. */
  core: z.number(),
  socket: z.number(),
  numaNode: z.number(),
  l3: z.number().optional(),
});

export const machineSchema = z.object({
  architecture: z.string(),
  cpuModel: z.string(),
  cpus: z.array(cpuSchema),
  memoryBytes: z.number(),
  kernel: z.string(),
  cgroupVersion: z.union([z.literal(1), z.literal(2)]),
  swapBytes: z.number().optional(),
  governor: z.string().optional(),
  isolatedCpus: z.string().optional(),
  /** What a container or cgroup around the node allows. `cpus` then holds only those that the node gets. */
  outsideLimits: z
    .object({ hostCpus: z.number(), cpuset: z.string().optional(), quotaCpus: z.number().optional() })
    .optional(),
});

export type Cpu = z.infer<typeof cpuSchema>;
export type Machine = z.infer<typeof machineSchema>;

/** How many distinct cores, sockets, NUMA nodes or L3 caches these CPUs touch. */
export function countDistinct(cpus: readonly Cpu[], level: Exclude<keyof Cpu, 'id'>): number {
  return new Set(cpus.map((cpu) => cpu[level])).size;
}

export function threadsPerCore({ cpus }: Machine): number {
  return Math.round(cpus.length / countDistinct(cpus, 'core'));
}

/** CPU numbers with the threads of each core side by side, in the order that the static policy takes them. */
export function byCore({ cpus }: Machine): number[] {
  return cpus
    .toSorted((a, b) => a.numaNode - b.numaNode || a.socket - b.socket || a.core - b.core || a.id - b.id)
    .map(({ id }) => id);
}

/** What limits from outside leave the node, and what that means for its results. */
export function describeOutsideLimits({ cpus, outsideLimits }: Machine): string | undefined {
  if (!outsideLimits) return undefined;
  const { hostCpus, cpuset, quotaCpus } = outsideLimits;
  const limits = [
    cpuset && `a cpuset of ${cpuset}`,
    quotaCpus && `a CPU limit of ${Number(quotaCpus.toFixed(2))}`,
  ];
  const own = formatCpuList(cpus.map(({ id }) => id));
  const stalls = quotaCpus && quotaCpus < cpus.length ? ' The limit can still stall the whole node.' : '';
  return `Under ${limits.filter(Boolean).join(' and ')} from outside, the node gets ${cpus.length} of the host's ${hostCpus} CPUs (${own}). The host's other work may run on them too.${stalls}`;
}

export function describeMachine(machine: Machine): string {
  const { cpuModel, cpus, memoryBytes, cgroupVersion } = machine;
  const layout = `sockets ${countDistinct(cpus, 'socket')}, NUMA nodes ${countDistinct(cpus, 'numaNode')}, threads per core ${threadsPerCore(machine)}`;
  return `${cpuModel}, ${cpus.length} CPUs (${layout}), ${(memoryBytes / 2 ** 30).toFixed(1)} GiB, cgroup v${cgroupVersion}`;
}
