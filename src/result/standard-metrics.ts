import type { MetricInfo } from './format.js';

const SECONDS: MetricInfo = { unit: 's', better: 'lower' };
const COUNT: MetricInfo = { unit: 'count', better: 'lower' };
const BYTES: MetricInfo = { unit: 'bytes', better: 'lower' };

/** What the harness measures of any workload. docs/reference/metrics.md gives each one's source. */
export const STANDARD_METRICS = {
  wall_s: SECONDS,
  cpu_s: SECONDS,
  runqueue_wait_s: SECONDS,
  waiting_ratio: { unit: 'ratio', better: 'lower' },
  throttled_s: SECONDS,
  throttled_periods_count: COUNT,
  pod_throttled_s: SECONDS,
  voluntary_switches_count: COUNT,
  involuntary_switches_count: COUNT,
  migrations_count: COUNT,
  peak_memory_bytes: BYTES,
  steal_s: SECONDS,
  foreign_cpu_s: SECONDS,
  outside_cpu_s: SECONDS,
  probe_cpu_s: SECONDS,
  pod_start_s: SECONDS,
  kubelet_cpu_s: SECONDS,
  kubelet_memory_bytes: BYTES,
  runtime_cpu_s: SECONDS,
  runtime_memory_bytes: BYTES,
  neighbour_work_per_s: { unit: 'work/s', better: 'higher' },
  neighbour_cpu_ratio: { unit: 'CPUs', better: 'higher' },
} as const satisfies Record<string, MetricInfo>;

/** Added for a workload that has a load. */
export const LOAD_METRICS: Record<string, MetricInfo> = { load_cpu_ratio: { unit: 'CPUs', better: 'lower' } };

export type StandardMetric = keyof typeof STANDARD_METRICS;

/** Reported by the workload itself, not by the harness or a metric source. */
export function isOwnMetric({ metric, source }: { metric: string; source?: string }): boolean {
  return (
    source === undefined && !Object.hasOwn(STANDARD_METRICS, metric) && !Object.hasOwn(LOAD_METRICS, metric)
  );
}

export function isDaemonMemory(metric: string): boolean {
  return metric === 'kubelet_memory_bytes' || metric === 'runtime_memory_bytes';
}
