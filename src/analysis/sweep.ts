import { mean } from 'simple-statistics';
import { groupBy } from '../base/group-by.js';
import type { Gate, MetricInfo, Run } from '../result/format.js';
import { medianInterval } from '../stats/median-interval.js';
import { holm } from '../stats/multiple-tests.js';
import type { RankTest } from '../stats/ranks.js';
import { minimumRounds } from '../stats/rounds.js';
import { logarithms, medianOf, testShift } from '../stats/shift.js';
import { estimate, type Comparison } from './comparison.js';
import { criterionFor } from './rules.js';
import { replicates, samplesOf, type Case, type Side } from './sides.js';
import { isEnough, type CaseId } from './summary.js';
import { verdictOf } from './verdict.js';
import type { ChangeScale } from './wording.js';

type SweptValues = NonNullable<Run['variants'][number]['sweep']>['values'];

/** One case's primary metric over the swept values, for one of the job's own variants. */
export interface Sweep extends CaseId, MetricInfo, ChangeScale {
  base?: string;
  keys: string[];
  metric: string;
  threshold: number;
  /** The variant with the best estimate. Null when none has enough valid trials. */
  best: string | null;
  /** The fewest valid rounds with which any two values could be told apart. */
  minimumRounds: number;
  /** In the order of the values. */
  points: SweepPoint[];
}

/** `change`, `interval` and `pAdjusted` are against the best value. */
export interface SweepPoint extends Pick<Comparison, 'change' | 'interval' | 'pAdjusted'> {
  variant: string;
  values: SweptValues;
  /** The values, as shown. */
  label: string;
  /** Valid rounds. */
  n: number;
  median: number | null;
  /** 95%. It includes the machine's drift, which the comparison with the best does not. */
  medianInterval: [number, number] | null;
  /** `same`: within the threshold of the best. `inconclusive`: cannot be told from it. */
  standing: 'best' | 'same' | 'inconclusive' | 'worse' | 'no data';
}

interface Entry {
  variant: string;
  values: SweptValues;
  measured: Case;
  sample: number[];
}

export function sweepsOf(run: Run, sides: readonly Side[], gate: Gate): Sweep[] {
  const swept = run.variants.flatMap(({ name, sweep }) =>
    sweep ? { ...sweep, side: sides.find(({ variant }) => variant === name)! } : [],
  );
  const byBase = [...groupBy(swept, ({ base }) => base)];
  return [...(swept[0]?.side.cases.keys() ?? [])].flatMap((key) =>
    byBase.map(([base, own]) => {
      const entries = own.map(({ side, values }): Entry => {
        const measured = side.cases.get(key)!;
        const sample = replicates(measured, measured.workload.primary);
        return { variant: side.name, values, measured, sample };
      });
      return { base, ...rank(entries, gate) };
    }),
  );
}

/** The best is picked after the fact, so any pair could have been the one reported: Holm's correction covers all. */
function rank(entries: readonly Entry[], gate: Gate): Sweep {
  const { workload, summary, plannedRounds, share } = entries[0]!.measured;
  const metric = workload.primary;
  const { unit, better } = workload.metrics[metric] ?? { unit: '', better: 'lower' };
  const criterion = criterionFor(gate, workload, summary.scenario, metric);
  const ranked = entries.filter(({ sample, measured }) =>
    isEnough(sample.length, measured.rounds ? plannedRounds : measured.summary.trials.total),
  );
  const relative =
    criterion.absolute === undefined && ranked.every(({ sample }) => sample.every((value) => value > 0));
  const tests = ranked.map((from) => ranked.map((to) => testPair(from, to, metric, relative)));
  // By the shifts within rounds: on a drifting machine, the best median can be the worse in most rounds.
  const leads = tests.map((row) => (better === 'lower' ? 1 : -1) * mean(row.map((test) => test?.shift ?? 0)));
  const bestAt = leads.indexOf(Math.max(...leads));
  const best = ranked[bestAt];
  const pairs = tests.flatMap((row, from) => row.slice(0, from).map((test, to) => ({ from, to, test })));
  const adjusted = holm(pairs.map(({ test }) => test?.p ?? 1));
  const threshold = relative
    ? criterion.threshold
    : (criterion.absolute ?? criterion.threshold * Math.abs(best ? medianOf(best.sample) : 0));

  const againstBest = (at: number): Pick<SweepPoint, 'change' | 'interval' | 'pAdjusted' | 'standing'> => {
    const test = tests[bestAt]?.[at];
    const { change, interval } = estimate(test, relative);
    if (!test)
      return { change, interval, pAdjusted: null, standing: best && at === bestAt ? 'best' : 'no data' };
    const pair = pairs.findIndex(
      ({ from, to }) => from === Math.max(at, bestAt) && to === Math.min(at, bestAt),
    );
    const pAdjusted = adjusted[pair]!;
    const verdict = verdictOf({ change, interval, pAdjusted, threshold, better });
    return { change, interval, pAdjusted, standing: verdict === 'better' ? 'inconclusive' : verdict };
  };
  return {
    workload: workload.name,
    scenario: summary.scenario,
    keys: Object.keys(entries[0]!.values),
    metric,
    unit,
    better,
    scale: relative ? 'relative' : 'absolute',
    threshold,
    best: best?.variant ?? null,
    minimumRounds: minimumRounds(pairs.length / share, best?.measured.rounds !== undefined),
    points: entries.map((entry) => ({
      variant: entry.variant,
      values: entry.values,
      label: Object.values(entry.values)
        .map((value) => String(value ?? 'unset'))
        .join(' / '),
      n: entry.sample.length,
      median: entry.sample.length > 0 ? medianOf(entry.sample) : null,
      medianInterval: medianInterval(entry.sample),
      ...againstBest(ranked.indexOf(entry)),
    })),
  };
}

function testPair(from: Entry, to: Entry, metric: string, relative: boolean): RankTest | undefined {
  if (from === to) return undefined;
  const samples = samplesOf([from.measured, to.measured], metric, true);
  return samples.baseline.length > 0 ? testShift(relative ? logarithms(samples) : samples) : undefined;
}

/**
 * The gating comparisons that the sweeps do not already tell. Of another base, only the variant with the
 * baseline's own values differs from it in one thing.
 */
export function besideSweeps(comparisons: readonly Comparison[], sweeps: readonly Sweep[]): Comparison[] {
  const labels = new Map(
    sweeps.flatMap(({ points }) => points.map(({ variant, label }) => [variant, label])),
  );
  return comparisons.filter(({ gating, primary, baseline, candidate }) => {
    const [from, to] = [labels.get(baseline), labels.get(candidate)];
    return gating && (!primary || from === undefined || to === undefined || from === to);
  });
}
