import { groupBy } from '../base/group-by.js';
import type { ResultSet, Run, Trial, WorkloadInfo } from '../result/format.js';
import { plannedRounds, settledAfter } from '../result/rounds.js';
import { isDaemonMemory } from '../result/standard-metrics.js';
import { LOOK_SHARES } from '../stats/looks.js';
import { medianOf, type Samples } from '../stats/shift.js';
import { trialsByCase, valuesOf } from './case-trials.js';
import { keyOf } from './grouping.js';
import { summarise, type Summary } from './summary.js';

export type Feature = NonNullable<Run['variants'][number]['features']>[number];

/** One variant of one run, as a side of comparisons. */
export interface Side {
  /** As shown: the variant's name, after `before/` or `after/` when two runs are compared. */
  name: string;
  variant: string;
  run: Run;
  features: Feature[];
  cases: Map<string, Case>;
}

/** One side's trials of one workload in one scenario. */
export interface Case {
  workload: WorkloadInfo;
  summary: Summary;
  /** Valid trials by round. Undefined when some have no round, and so cannot be paired. */
  rounds: Map<number | undefined, Trial[]> | undefined;
  valid: Trial[];
  plannedRounds: number;
  /** Of the error rate: what the look that ended it may spend. */
  share: number;
}

export type Pair<Item> = readonly [baseline: Item, candidate: Item];

/** Has a case for everything that the run planned, so that what never ran is seen to be missing. */
export function sidesOf({ run, trials }: ResultSet, prefix = ''): Side[] {
  const trialsOf = trialsByCase(trials);
  return run.variants.map(({ name: variant, features = [] }) => {
    const name = prefix + variant;
    const cases = new Map<string, Case>();
    for (const workload of run.workloads) {
      for (const scenario of workload.scenarios) {
        const own = trialsOf(variant, workload.name, scenario);
        const { valid } = own;
        const rounds = groupBy(valid, ({ round }) => round);
        const hasRounds = valid.length > 0 ? !rounds.has(undefined) : run.rounds !== undefined;
        const summary = summarise(name, workload, scenario, own);
        cases.set(keyOf(workload.name, scenario), {
          workload,
          summary,
          valid,
          plannedRounds: plannedRounds(run, summary),
          share: run.budget ? LOOK_SHARES[settledAfter(run, summary) ? 'early' : 'last'] : 1,
          rounds: hasRounds ? rounds : undefined,
        });
      }
    }
    return { name, variant, run, features, cases };
  });
}

export function sharedCases([baseline, candidate]: Pair<Side>): Pair<Case>[] {
  return [...baseline.cases].flatMap(([key, before]) => {
    const after = candidate.cases.get(key);
    return after ? [[before, after] as const] : [];
  });
}

export function samplesOf([baseline, candidate]: Pair<Case>, metric: string, sameRun: boolean): Samples {
  if (!sameRun || !baseline.rounds || !candidate.rounds) {
    return {
      baseline: replicates(baseline, metric),
      candidate: replicates(candidate, metric),
      paired: false,
    };
  }
  const samples: Samples = { baseline: [], candidate: [], paired: true, share: candidate.share };
  for (const [round, trials] of baseline.rounds) {
    const before = roundValue(trials, metric);
    const after = roundValue(candidate.rounds.get(round) ?? [], metric);
    if (before === undefined || after === undefined) continue;
    samples.baseline.push(before);
    samples.candidate.push(after);
  }
  if (samples.baseline.length === 0 || !isOneSample(candidate.valid, metric)) return samples;
  return { ...samples, baseline: [medianOf(samples.baseline)], candidate: [medianOf(samples.candidate)] };
}

/** A resident node's daemons last the whole run, and keep whatever memory they happened to take. */
export function isOneSample(trials: readonly Trial[], metric: string): boolean {
  const isLasting = ({ residentNode, interleave }: Trial): boolean =>
    residentNode !== undefined && !(interleave === 'rounds' && metric.startsWith('kubelet_'));
  return isDaemonMemory(metric) && trials.some(isLasting);
}

export function replicates({ rounds, valid }: Case, metric: string): number[] {
  if (!rounds) return valuesOf(valid, metric);
  return [...rounds.values()].flatMap((trials) => roundValue(trials, metric) ?? []);
}

/** The round is the unit of replication: repeats inside one share its luck, and count once. */
function roundValue(trials: readonly Trial[], metric: string): number | undefined {
  const values = valuesOf(trials, metric);
  return values.length > 1 ? medianOf(values) : values[0];
}
