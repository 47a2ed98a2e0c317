import { trialsByCase, valuesOf } from '../../analysis/case-trials.js';
import { criterionFor } from '../../analysis/rules.js';
import type { MetricInfo, ResultSet, Trial, WorkloadInfo } from '../../result/format.js';
import { STANDARD_METRICS } from '../../result/standard-metrics.js';
import { ascending } from '../../stats/ranks.js';
import { medianOf } from '../../stats/shift.js';

interface ValidTrials {
  variant: string;
  workload: WorkloadInfo;
  scenario: string;
  trials: Trial[];
}

export interface MetricStatistics extends MetricInfo {
  variant: string;
  workload: string;
  scenario: string;
  metric: string;
  primary: boolean;
  /** The workload's own, or gating. The harness's other counters explain, and are too noisy to alert on. */
  headline: boolean;
  n: number;
  median: number;
  min: number;
  max: number;
}

/** In the job's order rather than the shuffled order of running, so that the baseline comes first. */
export function validTrials({ run, trials }: ResultSet): ValidTrials[] {
  const trialsOf = trialsByCase(trials);
  return run.variants.flatMap(({ name: variant }) =>
    run.workloads.flatMap((workload) =>
      workload.scenarios.map((scenario) => ({
        variant,
        workload,
        scenario,
        trials: trialsOf(variant, workload.name, scenario).valid,
      })),
    ),
  );
}

/** Every metric that at least one valid trial measured. */
export function statisticsOf(set: ResultSet): MetricStatistics[] {
  return validTrials(set).flatMap(({ variant, workload, scenario, trials }) =>
    Object.entries(workload.metrics).flatMap(([metric, info]) => {
      const values = valuesOf(trials, metric);
      if (values.length === 0) return [];
      const sorted = ascending(values);
      const { gating } = criterionFor(set.run.gate ?? {}, workload, scenario, metric);
      return {
        variant,
        workload: workload.name,
        scenario,
        metric,
        ...info,
        primary: metric === workload.primary,
        headline: gating || !(info.source || Object.hasOwn(STANDARD_METRICS, metric)),
        n: values.length,
        median: medianOf(values),
        min: sorted[0]!,
        max: sorted.at(-1)!,
      };
    }),
  );
}
