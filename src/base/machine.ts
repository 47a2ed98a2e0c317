import { z } from 'zod';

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

export function describeMachine(machine: Machine): string {
  const { cpuModel, cpus, memoryBytes, cgroupVersion } = machine;
  const layout = `sockets ${countDistinct(cpus, 'socket')}, NUMA nodes ${countDistinct(cpus, 'numaNode')}, threads per core ${threadsPerCore(machine)}`;
  return `${cpuModel}, ${cpus.length} CPUs (${layout}), ${(memoryBytes / 2 ** 30).toFixed(1)} GiB, cgroup v${cgroupVersion}`;
}
