import { z } from 'zod';
import { parseCpuList, type CpuSet } from '../base/cpuset.js';

export const PROBE_MARKER = '@nodebench-probe ';

/** Null is a figure that the probe could not read. */
const figure = z.number().nullable();

const placementFields = {
  cpus: z.string().transform((list): CpuSet => parseCpuList(list) ?? []),
  memory_nodes: z.string(),
  /** 0 means no quota. */
  quota_cpus: figure,
  quota_period_ms: figure,
  /** The mode in /proc/self/status. */
  seccomp: figure,
};

const placementSchema = z.object({
  kind: z.literal('placement'),
  ...placementFields,
  age_s: z.number(),
  /** Its command has started, and not ended. */
  running: z.boolean().optional(),
  /** TCP ports that are listened on, when asked for. */
  ports: z.array(z.number()).optional(),
  loopback_ports: z.array(z.number()).optional(),
  file_system: z.string().optional(),
  /** From cgroup v2. A limit of `max` reads as 0 for memory.high, and as -1 for swap, where 0 forbids it. */
  memory_min_bytes: figure.optional(),
  memory_high_bytes: figure.optional(),
  swap_max_bytes: figure.optional(),
  /** Who the container's root is outside its user namespace. */
  host_uid: figure.optional(),
});

const measurementSchema = z.object({
  kind: z.literal('measurement'),
  ...placementFields,
  exit_code: figure,
  signal: figure,
  start_error: z.string(),
  stopped: z.boolean(),
  runs: z.number(),
  oom_kills: figure,
  /** On the host's monotonic clock. */
  started_s: z.number(),
  wall_s: z.number(),
  cpu_s: figure,
  counted_cpu_s: figure,
  runqueue_wait_s: figure,
  migrations_count: figure,
  throttled_s: figure,
  throttled_periods_count: figure,
  voluntary_switches_count: figure,
  involuntary_switches_count: figure,
  cgroup_peak_bytes: figure,
  largest_process_bytes: z.number(),
  steal_s: figure,
  busy_s: figure,
  /** In the order of `cpus`. Empty if it could not be read. */
  each_busy_s: z.array(z.number()),
  probe_cpu_s: z.number(),
});

export type PlacementFields = z.infer<z.ZodObject<typeof placementFields>>;
export type PlacementRecord = z.infer<typeof placementSchema>;
export type MeasurementRecord = z.infer<typeof measurementSchema>;
export type ProbeRecord = PlacementRecord | MeasurementRecord;

const recordSchema = z.discriminatedUnion('kind', [placementSchema, measurementSchema]);

/** Undefined for any line that is not a whole record. */
export function parseProbeRecord(line: string): ProbeRecord | undefined {
  if (!line.startsWith(PROBE_MARKER)) return undefined;
  try {
    return recordSchema.parse(JSON.parse(line.slice(PROBE_MARKER.length)));
  } catch {
    return undefined;
  }
}
