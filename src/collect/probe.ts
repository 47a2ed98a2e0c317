import type { MeasurementRecord } from '../pods/probe-record.js';
import { programProbe } from '../pods/bench-node.js';
import type { Collector } from './collector.js';
import type { Evidence } from './evidence.js';
import { recordInSlices } from './frozen-time.js';

// Threads are counted just before they exit, so a complete count still falls a little short of the CPU time.
const COMPLETE_COUNT_SHARE = 0.9;

/** What the measured container's probe counted, and its pod's own cgroup. */
export const probeCollector: Collector = {
  window: 'work',
  async start({ pods: [pod], evidence, slices }) {
    const { placement } = evidence;
    if (!pod || !placement) return () => Promise.resolve();
    const before = await pod.readPodCpu?.();
    placement.podQuotaCpus = before?.quotaCpus;
    return async () => {
      const measured = await programProbe(pod).measurement;
      const record = slices ? recordInSlices(measured, slices) : measured;
      addProbeMetrics(evidence, record);
      if (placement.exclusive && record.each_busy_s.length > 0) placement.busySeconds = record.each_busy_s;
      const throttledSeconds =
        ((await pod.readPodCpu?.())?.throttledSeconds ?? NaN) - (before?.throttledSeconds ?? NaN);
      evidence.add('pod_throttled_s', throttledSeconds, "this provider cannot see the pod's cgroup");
    };
  },
};

export function addProbeMetrics(readings: Evidence, record: MeasurementRecord): void {
  const noCgroup = 'the workload has no readable cgroup of its own';
  const noSchedulerCounters = 'the kernel does not show per-thread scheduler counters';
  const noCpuTimes = '/proc/stat could not be read';
  readings.add('wall_s', record.wall_s);
  readings.add('cpu_s', record.cpu_s, noCgroup);
  readings.add('runqueue_wait_s', record.runqueue_wait_s, noSchedulerCounters);
  readings.add('migrations_count', record.migrations_count, noSchedulerCounters);
  readings.add('throttled_s', record.throttled_s, noCgroup);
  readings.add('throttled_periods_count', record.throttled_periods_count, noCgroup);
  readings.add('voluntary_switches_count', record.voluntary_switches_count);
  readings.add('involuntary_switches_count', record.involuntary_switches_count);
  readings.add('peak_memory_bytes', record.cgroup_peak_bytes ?? record.largest_process_bytes);
  readings.add('steal_s', record.steal_s, noCpuTimes);
  // Busy time comes in clock ticks, so it can fall just below the workload's own.
  readings.add(
    'foreign_cpu_s',
    record.busy_s === null ? null : Math.max(0, record.busy_s - (record.cpu_s ?? NaN)),
    noCpuTimes,
  );
  readings.add('probe_cpu_s', record.probe_cpu_s);

  if (record.cgroup_peak_bytes === null) readings.lowerBounds.push('peak_memory_bytes');
  const { counted_cpu_s: ran, runqueue_wait_s: waited } = record;
  const isIncomplete = ran !== null && ran < COMPLETE_COUNT_SHARE * (record.cpu_s ?? 0);
  readings.add(
    'waiting_ratio',
    isIncomplete || ran === null || waited === null ? null : waited / (waited + ran),
    isIncomplete ? 'not all of its threads were counted' : noSchedulerCounters,
  );
  if (isIncomplete) {
    readings.lowerBounds.push(
      ...['runqueue_wait_s', 'migrations_count'].filter((name) => name in readings.metrics),
    );
  }
}
