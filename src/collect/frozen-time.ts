import { sum } from 'simple-statistics';
import type { Span, Timeline } from '../cluster/timeline.js';
import type { OutputRules } from '../job/output-rules.js';
import type { MeasurementRecord } from '../pods/probe-record.js';
import type { WorkloadOutput } from '../workload/output.js';
import { metricsLostInSlices, withoutBreaks } from '../workload/own-timings.js';

// Clocks run while a node is frozen, and the host's counters then count the other nodes' work.

const CLOCK_TOLERANCE_S = 0.001;

export function spanOf({ started_s: from, wall_s }: MeasurementRecord): Span {
  return { from, until: from + wall_s };
}

/** What the probe would have measured if the node's slices had followed each other with no break. */
export function recordInSlices(record: MeasurementRecord, timeline: Timeline): MeasurementRecord {
  const span = spanOf(record);
  const times = record.cpus.map((cpu) => timeline.timesOf(cpu, span));
  const eachBusy = times.map(({ busySeconds, interruptSeconds }) => busySeconds + interruptSeconds);
  return {
    ...record,
    wall_s: timeline.secondsIn(span),
    busy_s: sum(eachBusy),
    each_busy_s: eachBusy.map((seconds) => Number(seconds.toFixed(2))),
    steal_s: sum(times.map(({ stealSeconds }) => stealSeconds)),
  };
}

/** Likewise for what the program printed. */
export function outputInSlices(
  output: WorkloadOutput,
  rules: OutputRules,
  record: MeasurementRecord,
  timeline: Timeline,
): WorkloadOutput {
  const [metrics, missing] = [{ ...output.metrics }, { ...output.missing }];
  const lose = (name: string, reason: string): void => {
    metrics[name] = undefined;
    missing[name] = reason;
  };
  for (const name of metricsLostInSlices(rules)) lose(name, 'in slices, it would include frozen time');
  const { timedPart: part } = output;
  const whole = spanOf(record);
  const isOnOurClock =
    part && part.from > whole.from - CLOCK_TOLERANCE_S && part.until < whole.until + CLOCK_TOLERANCE_S;
  const share = isOnOurClock ? timeline.secondsIn(part) / (part.until - part.from) : NaN;
  const printed = (rules.timed ?? []).filter((name) => metrics[name] !== undefined);
  if (share > 0) {
    for (const name of printed)
      metrics[name] = withoutBreaks(metrics[name]!, rules.metrics[name]!.unit, share);
    return { ...output, metrics, missing };
  }
  const problem = 'it did not print timed_from_s and timed_until_s as seconds on CLOCK_MONOTONIC';
  for (const name of printed) lose(name, problem);
  return { ...output, metrics, missing, metricProblem: printed.length > 0 ? problem : output.metricProblem };
}
