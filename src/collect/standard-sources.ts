import { CONTAINERD_METRICS_PORT } from '../cluster/layout.js';
import type { ScrapedMetric, SourceSpec } from '../job/metric-sources.js';

const count = (series: string, rest?: Partial<ScrapedMetric>): ScrapedMetric => ({
  series,
  unit: 'count',
  ...rest,
});
const seconds = (series: string, rest?: Partial<ScrapedMetric>): ScrapedMetric => ({
  series,
  unit: 's',
  ...rest,
});
const bytes = (series: string, rest?: Partial<ScrapedMetric>): ScrapedMetric => ({
  series,
  unit: 'bytes',
  ...rest,
});
const OF_WORKLOAD = { of: 'workload' } as const;
// cAdvisor samples a container every 10 to 30 seconds, and the kubelet serves its last sample.
const HOUSEKEEPING_TIMEOUT = '40s';

/** What a source of one of these names is, beneath what the job says. docs/reference/metrics.md lists them. */
export const STANDARD_SOURCES: Record<string, SourceSpec> = {
  kubelet: {
    path: '/metrics',
    metrics: {
      pinning_requests_count: count('kubelet_cpu_manager_pinning_requests_total'),
      pinning_errors_count: count('kubelet_cpu_manager_pinning_errors_total'),
      exclusive_cpus_count: count('kubelet_cpu_manager_exclusive_cpu_allocation_count', { better: 'higher' }),
      topology_admission_errors_count: count('kubelet_topology_manager_admission_errors_total'),
      topology_admission_mean_ms: { series: 'kubelet_topology_manager_admission_duration_ms', unit: 'ms' },
      // Not kubelet_run_podsandbox_duration_seconds, which records microseconds for a start of 100 ms or more.
      sandbox_start_mean_s: seconds('kubelet_runtime_operations_duration_seconds', {
        labels: { operation_type: 'run_podsandbox' },
      }),
      container_start_mean_s: seconds('kubelet_runtime_operations_duration_seconds', {
        labels: { operation_type: 'start_container' },
      }),
      runtime_operations_count: count('kubelet_runtime_operations_total'),
      pleg_relist_mean_s: seconds('kubelet_pleg_relist_duration_seconds'),
    },
  },
  'kubelet-resource': {
    path: '/metrics/resource',
    timeout: HOUSEKEEPING_TIMEOUT,
    metrics: {
      cpu_s: seconds('container_cpu_usage_seconds_total', OF_WORKLOAD),
    },
  },
  cadvisor: {
    path: '/metrics/cadvisor',
    timeout: HOUSEKEEPING_TIMEOUT,
    metrics: {
      cpu_s: seconds('container_cpu_usage_seconds_total', OF_WORKLOAD),
      throttled_s: seconds('container_cpu_cfs_throttled_seconds_total', OF_WORKLOAD),
      page_faults_count: count('container_memory_failures_total', {
        ...OF_WORKLOAD,
        labels: { failure_type: 'pgfault', scope: 'container' },
      }),
    },
  },
  containerd: {
    port: CONTAINERD_METRICS_PORT,
    path: '/v1/metrics',
    metrics: {
      cpu_s: seconds('process_cpu_seconds_total'),
      memory_bytes: bytes('process_resident_memory_bytes'),
      requests_count: count('grpc_server_handled_total'),
    },
  },
  'node-exporter': {
    port: 9100,
    metrics: {
      user_cpu_s: seconds('node_cpu_seconds_total', { labels: { mode: 'user' } }),
      system_cpu_s: seconds('node_cpu_seconds_total', { labels: { mode: 'system' } }),
      steal_s: seconds('node_cpu_seconds_total', { labels: { mode: 'steal' } }),
      cpu_pressure_s: seconds('node_pressure_cpu_waiting_seconds_total'),
      context_switches_count: count('node_context_switches_total'),
      interrupts_count: count('node_intr_total'),
      available_memory_bytes: bytes('node_memory_MemAvailable_bytes', { better: 'higher' }),
    },
  },
};
