import type { Gate, MetricInfo } from '../result/format.js';
import { holm } from '../stats/multiple-tests.js';
import type { RankTest } from '../stats/ranks.js';
import {
  areFarApart,
  differenceVariance,
  logarithms,
  medianOf,
  testShift,
  type Samples,
} from '../stats/shift.js';
import { causesOf, measuredByMetric } from './causes.js';
import { markClearChanges } from './clear-changes.js';
import { criterionFor } from './rules.js';
import { withholdVerdictIfStarved } from './set-time.js';
import { samplesOf, type Case, type Pair } from './sides.js';
import { metricOf, type CaseId } from './summary.js';
import { judge, type Measured } from './verdict.js';
import type { ChangeScale } from './wording.js';

export type Verdict = 'better' | 'worse' | 'same' | 'inconclusive';

/** One case, and the names of the two variants compared in it. */
export interface Contrast extends CaseId {
  baseline: string;
  candidate: string;
}

export interface Comparison extends Contrast, MetricInfo, ChangeScale {
  metric: string;
  primary: boolean;
  /** Primary, or named by the job's gate. Only these are corrected for their number. */
  gating: boolean;
  paired: boolean;
  /** Pairs, or the size of the smaller sample. */
  n: number;
  /** Medians of the values compared. */
  baselineMedian: number | null;
  candidateMedian: number | null;
  /** 0.05 is +5%; on the absolute scale, in the metric's unit. Null when there is nothing to compare. */
  change: number | null;
  /** 95%, not adjusted. Null when there are too few values. */
  interval: [number, number] | null;
  p: number | null;
  /** By Holm's method when gating; otherwise equal to p. */
  pAdjusted: number | null;
  /** On the same scale as the change. */
  threshold: number;
  verdict: Verdict;
  /** Set when it moved beyond doubt, given how many metrics are compared. Only then is it reported as a change. */
  clearChange: 'better' | 'worse' | null;
  /** It has no verdict because it cannot tell: the program runs for a set time, and one side was starved. */
  withheld: boolean;
  /** Whether this many values could have reached significance at all. */
  enoughData: boolean;
  /** The fewest valid rounds with which any change could be significant. */
  minimumRounds: number;
  /** For an inconclusive comparison: the rounds that a new run needs to resolve the threshold. */
  roundsNeeded: number | null;
  /** How long a round of this run took, where that is known. */
  roundSeconds: number | null;
  /** When `roundsNeeded` is more than a job may have: the smallest change that the most rounds would show. */
  resolvable: number | null;
  /** The smallest change that this many rounds of this noise would show. On the same scale as the change. */
  detectable: number | null;
  owners: string[];
}

export function contrastOf([{ summary: before }, { summary: after }]: Pair<Case>): Contrast {
  return {
    workload: after.workload,
    scenario: after.scenario,
    baseline: before.variant,
    candidate: after.variant,
  };
}

/** For each pair of cases, a comparison of every metric, the primary first. */
export function compareCases(
  pairs: readonly Pair<Case>[],
  gate: Gate,
  sameRun: boolean,
  roundSeconds: number | null,
): Comparison[][] {
  const measured = pairs.map((pair) => {
    const { primary, metrics } = pair[1].workload;
    const names = new Set([primary, ...Object.keys(metrics)]);
    return [...names].flatMap((metric) => measure(pair, metric, gate, sameRun) ?? []);
  });
  const family = measured
    .flatMap((ofPair) => ofPair.map(({ comparison }) => comparison))
    .filter(({ gating, p }) => gating && p !== null);
  for (const [index, p] of holm(family.map((each) => each.p!)).entries()) family[index]!.pAdjusted = p;
  const judged = measured.map((ofPair) =>
    ofPair.map((each) => judge(each, Math.max(1, family.length), roundSeconds)),
  );
  const farApart = measured.flat().flatMap((each) => (each.farApart ? each.comparison : []));
  const causes = judged.flatMap(
    (ofPair, index) => causesOf(ofPair[0]!, measuredByMetric(ofPair), pairs[index]!).factors,
  );
  markClearChanges(judged.flat(), new Set([...farApart, ...causes]));
  for (const ofPair of judged) withholdVerdictIfStarved(ofPair[0]!, measuredByMetric(ofPair));
  return judged;
}

function measure(pair: Pair<Case>, metric: string, gate: Gate, sameRun: boolean): Measured | undefined {
  const { workload, summary } = pair[1];
  const { gating, threshold, absolute } = criterionFor(gate, workload, summary.scenario, metric);
  if (!gating && !pair.some((side) => metricOf(side.summary, metric))) return undefined;
  const samples = samplesOf(pair, metric, sameRun);
  const n = Math.min(samples.baseline.length, samples.candidate.length);
  const relative = absolute === undefined && allPositive(samples);
  const tested = relative ? logarithms(samples) : samples;
  const test = n > 0 ? testShift(tested) : undefined;
  const [baselineMedian, candidateMedian] = [samples.baseline, samples.candidate].map((values, side) =>
    values.length > 0 ? medianOf(values) : metricOf(pair[side]!.summary, metric)?.median,
  );
  const comparison: Comparison = {
    ...contrastOf(pair),
    metric,
    ...(workload.metrics[metric] ?? { unit: '', better: 'lower' }),
    primary: metric === workload.primary,
    gating,
    paired: samples.paired,
    n,
    baselineMedian: baselineMedian ?? null,
    candidateMedian: candidateMedian ?? null,
    scale: relative ? 'relative' : 'absolute',
    ...estimate(test, relative),
    threshold: relative ? threshold : (absolute ?? threshold * Math.abs(baselineMedian ?? 0)),
    verdict: 'inconclusive',
    clearChange: null,
    withheld: false,
    enoughData: false,
    minimumRounds: 0,
    roundsNeeded: null,
    roundSeconds: null,
    resolvable: null,
    detectable: null,
    owners: workload.owners ?? [],
  };
  return {
    comparison,
    smallestP: test?.smallestP ?? 1,
    share: samples.share ?? 1,
    variance: n > 1 ? differenceVariance(tested) : undefined,
    farApart: areFarApart(tested),
  };
}

export function allPositive({ baseline, candidate }: Samples): boolean {
  return baseline.every((value) => value > 0) && candidate.every((value) => value > 0);
}

export function estimate(
  test: RankTest | undefined,
  relative: boolean,
): Pick<Comparison, 'change' | 'interval' | 'p' | 'pAdjusted'> {
  if (!test) return { change: null, interval: null, p: null, pAdjusted: null };
  // Adding zero turns -0 into 0.
  const asChange = (shift: number): number => (relative ? Math.expm1(shift) : shift) + 0;
  const interval: Comparison['interval'] = test.interval && [
    asChange(test.interval[0]),
    asChange(test.interval[1]),
  ];
  return { change: asChange(test.shift), interval, p: test.p, pAdjusted: test.p };
}
