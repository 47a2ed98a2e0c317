import { criterionFor } from '../analysis/rules.js';
import { parsePercent } from '../base/percent.js';
import { suggest } from '../base/suggestion.js';
import type { Job } from '../job/load.js';
import type { Gate, WorkloadInfo } from '../result/format.js';

/** The job's gate as results store it. A rule that matches nothing could never fail, so it is refused. */
export function planGate(
  { spec: { gate }, file }: Job,
  workloads: readonly WorkloadInfo[],
): Gate | undefined {
  if (!gate) return undefined;
  for (const list of ['metrics', 'limits'] as const) {
    gate[list]?.forEach((rule, index) => {
      const matching = workloads.filter(({ name }) => name === (rule.workload ?? name));
      const known = {
        workload: workloads.map(({ name }) => name),
        scenario: matching.flatMap(({ scenarios }) => scenarios),
        metric: matching.flatMap(({ metrics }) => Object.keys(metrics)),
      };
      for (const key of ['workload', 'scenario', 'metric'] as const) {
        const value = rule[key];
        if (value === undefined || known[key].includes(value)) continue;
        throw file.errorAt(
          ['gate', list, index, key],
          `this job has no ${key} ${value}.`,
          suggest(value, [...new Set(known[key])]),
        );
      }
    });
  }
  const fraction = (percent: string | undefined): number | undefined =>
    percent === undefined ? undefined : parsePercent(percent);
  return {
    threshold: fraction(gate.threshold),
    metrics: gate.metrics?.map((rule) => ({ ...rule, threshold: fraction(rule.threshold) })),
    limits: gate.limits,
  };
}

export function countGatingMetrics(workloads: readonly WorkloadInfo[], gate: Gate = {}): number {
  return workloads.flatMap((workload) =>
    workload.scenarios.flatMap((scenario) =>
      Object.keys(workload.metrics).filter((metric) => criterionFor(gate, workload, scenario, metric).gating),
    ),
  ).length;
}
