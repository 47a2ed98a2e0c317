import { groupBy } from '../base/group-by.js';
import type { MetricInfo, Placement, Trial, WorkloadInfo } from '../result/format.js';
import { medianOf } from '../stats/shift.js';
import { valuesOf, type CaseTrials } from './case-trials.js';
import { distinct, keyOf, tally } from './grouping.js';

/** One workload in one scenario. */
export interface CaseId {
  workload: string;
  scenario: string;
}

export type TrialCounts = Record<Trial['status'] | 'total', number>;

export interface MetricSummary extends MetricInfo {
  metric: string;
  /** Valid trials that have it. */
  n: number;
  median: number;
  /** The true value may be higher. */
  lowerBound: boolean;
}

export interface SeenPlacement extends Placement {
  neighbourCpus?: string;
  trials: number;
}

/** Another container than the measured one, such as a sidecar or the load. */
export type SeenContainer = NonNullable<Trial['containers']>[number] & { trials: number };

/** Trials that were left out for the same reason. */
export interface TrialProblem {
  status: Trial['status'];
  cause?: string;
  reason: string;
  trials: number;
  /** Of the first such trial, relative to the result set. */
  log?: string;
}

/** What one variant did in one case. Metrics, placements and labels come from its valid trials. */
export interface Summary extends CaseId {
  variant: string;
  primary: string;
  trials: TrialCounts;
  metrics: MetricSummary[];
  /** Why metrics are absent. */
  missing: { metric: string; reason: string }[];
  /** The commonest first. */
  placements: SeenPlacement[];
  containers: SeenContainer[];
  /** Every value that each label took. */
  labels: Record<string, string[]>;
  problems: TrialProblem[];
}

// With fewer than this share of its trials valid, what is left of a variant no longer stands for it.
const LEAST_VALID_SHARE = 0.5;

export function isEnough(valid: number, planned: number): boolean {
  return valid > 0 && valid >= LEAST_VALID_SHARE * planned;
}

export function countTrials(trials: readonly Trial[]): TrialCounts {
  const counts = { total: trials.length, ok: 0, invalid: 0, rejected: 0, failed: 0 };
  for (const { status } of trials) counts[status]++;
  return counts;
}

export function summarise(
  variant: string,
  workload: WorkloadInfo,
  scenario: string,
  { all, valid }: CaseTrials,
): Summary {
  const labels = groupBy(
    valid.flatMap((trial) => Object.entries(trial.labels ?? {})),
    ([name]) => name,
  );
  const missing = new Map(valid.flatMap((trial) => Object.entries(trial.missing ?? {})));
  return {
    variant,
    workload: workload.name,
    scenario,
    primary: workload.primary,
    trials: countTrials(all),
    metrics: summariseMetrics(workload, valid),
    missing: [...missing].map(([metric, reason]) => ({ metric, reason })),
    placements: seenPlacements(valid),
    containers: seenContainers(valid),
    labels: Object.fromEntries([...labels].map(([name, seen]) => [name, distinct(seen.map(([, v]) => v))])),
    problems: problems(all.filter(({ status }) => status !== 'ok')),
  };
}

export function metricOf(summary: Summary, name: string): MetricSummary | undefined {
  return summary.metrics.find(({ metric }) => metric === name);
}

function summariseMetrics(workload: WorkloadInfo, valid: readonly Trial[]): MetricSummary[] {
  const lowerBounds = new Set(valid.flatMap((trial) => trial.lowerBounds ?? []));
  return Object.entries(workload.metrics).flatMap(([metric, info]) => {
    const values = valuesOf(valid, metric);
    if (values.length === 0) return [];
    return {
      metric,
      ...info,
      n: values.length,
      median: medianOf(values),
      lowerBound: lowerBounds.has(metric),
    };
  });
}

function seenPlacements(valid: readonly Trial[]): SeenPlacement[] {
  const kinds = tally(
    valid.filter(({ placement }) => placement),
    ({ placement, neighbour }) => JSON.stringify([placement, neighbour?.cpus]),
  );
  return kinds.map(([trial, trials]) => ({
    ...trial.placement!,
    neighbourCpus: trial.neighbour?.cpus,
    trials,
  }));
}

function seenContainers(valid: readonly Trial[]): SeenContainer[] {
  return tally(
    valid.flatMap(({ containers }) => containers ?? []),
    ({ role, container, placement }) =>
      keyOf(role, container, placement.cpus, placement.exclusive, placement.quotaCpus),
  ).map(([container, trials]) => ({ ...container, trials }));
}

function problems(leftOut: readonly Trial[]): TrialProblem[] {
  return tally(leftOut, ({ status, cause, reason }) => keyOf(status, cause, reason)).map(
    ([{ status, cause, reason = 'no reason was recorded', log }, trials]) => ({
      status,
      cause,
      reason,
      trials,
      log,
    }),
  );
}
