import { groupBy } from '../base/group-by.js';
import type { ResultSet, Trial, WorkloadInfo } from '../result/format.js';
import { boxOf } from '../stats/box.js';
import { valuesOf } from './case-trials.js';
import { keyOf, tally } from './grouping.js';
import { describeCpus } from './placement.js';
import { formatValue } from './wording.js';

// Quartiles of fewer values make no fences worth the name.
const FEWEST_PEERS = 5;
// A factor must differ from its median by this share of the trial's length to be worth naming.
const LEAST_SHARE = 0.01;
const SUSPECTS = [
  ['throttled_s', 'throttling'],
  ['runqueue_wait_s', 'run-queue wait'],
  ['steal_s', 'steal'],
  ['foreign_cpu_s', 'CPU time of other processes'],
  ['cpu_s', 'CPU time'],
] as const;

type Box = ReturnType<typeof boxOf>;

/** A trial, beside the valid trials of its variant and case. */
export interface TrialInContext {
  trial: Trial;
  /** Among all the run's trials, from 1. */
  position: number;
  workload: WorkloadInfo;
  /** Of a metric over those valid trials. */
  boxOf: (metric: string) => Box | undefined;
  usualCpus: string | undefined;
  /** How far its primary metric lies beyond the whiskers, as a share of the median. 0 unless it is an outlier. */
  oddness: number;
}

export function trialsInContext({ run, trials }: ResultSet): TrialInContext[] {
  const workloads = new Map(run.workloads.map((each) => [each.name, each]));
  const groups = groupBy(trials.entries(), ([, { variant, workload, scenario }]) =>
    keyOf(variant, workload, scenario),
  );
  return [...groups.values()].flatMap((group) => {
    const workload = workloads.get(group[0][1].workload);
    if (!workload) return [];
    const valid = group.map(([, trial]) => trial).filter(({ status }) => status === 'ok');
    const boxes = new Map<string, Box | undefined>();
    const boxFor = (metric: string): Box | undefined => {
      if (!boxes.has(metric)) {
        const values = valuesOf(valid, metric);
        boxes.set(metric, values.length > 0 ? boxOf(values) : undefined);
      }
      return boxes.get(metric);
    };
    const usualCpus = tally(
      valid.flatMap(({ placement }) => (placement ? describeCpus(placement) : [])),
      String,
    )[0]?.[0];
    const box = valid.length >= FEWEST_PEERS ? boxFor(workload.primary) : undefined;
    return group.map(([index, trial]) => {
      const value = trial.status === 'ok' ? trial.metrics[workload.primary] : undefined;
      const excess = box && value !== undefined ? Math.max(0, value - box.high, box.low - value) : 0;
      const oddness = excess / Math.abs(box?.median || 1);
      return { trial, position: index + 1, workload, boxOf: boxFor, usualCpus, oddness };
    });
  });
}

/** Why it was left out, or else what was unusual in it. That is a lead, and no proof of a cause. */
export function reasonOf({ trial, workload, boxOf, usualCpus, oddness }: TrialInContext): string {
  const { status, reason = 'no reason was recorded', metrics, placement, warnings = [] } = trial;
  if (status !== 'ok') return `Left out as ${status}: ${reason}`;
  const unusual = SUSPECTS.flatMap(([metric, name]) => {
    const [value, box] = [metrics[metric], boxOf(metric)];
    if (value === undefined || !box || metric === workload.primary || (value >= box.low && value <= box.high))
      return [];
    if (Math.abs(value - box.median) < LEAST_SHARE * (metrics.wall_s ?? 0)) return [];
    return `Its ${name} was ${formatValue(value, 's')}, against a median of ${formatValue(box.median, 's')}.`;
  });
  if (placement && describeCpus(placement) !== usualCpus)
    unusual.push(`It ran on CPUs ${describeCpus(placement)}, and most others on ${usualCpus}.`);
  unusual.push(...warnings.map(({ message }) => message));
  if (unusual.length > 0) return unusual.join(' ');
  return oddness > 0
    ? 'Nothing else that was recorded of it stands out.'
    : 'Nothing that was recorded of it stands out.';
}
