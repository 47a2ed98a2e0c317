import { notability } from '../../../analysis/clear-changes.js';
import type { Analysis, Summary } from '../../../analysis/compare.js';
import { keyOf } from '../../../analysis/grouping.js';
import { metricOf, type CaseId } from '../../../analysis/summary.js';
import { caseName } from '../../../analysis/wording.js';
import { groupBy } from '../../../base/group-by.js';
import type { MetricInfo, ResultSet } from '../../../result/format.js';
import { variantStyle, type VariantStyle } from './palette.js';

// These two keep a page of any run to a few megabytes.
const MOST_BOXES = 160;
const MOST_POINTS = 5000;

/** By a trial's position. */
export type TrialLinks = ReadonlyMap<number, string>;

export interface TrialPoint {
  /** Among all the run's trials, from 1. */
  position: number;
  round: number | undefined;
  value: number;
  /** Where the page tells of this trial. */
  href: string | undefined;
}

export interface VariantData extends VariantStyle {
  summary: Summary;
  /** The primary metric of every valid trial. */
  values: number[];
  /** The trials to draw: all, unless there are too many. */
  points: TrialPoint[];
}

/** What the charts of one workload in one scenario are drawn from. */
export interface CaseData extends CaseId, MetricInfo {
  metric: string;
  variants: VariantData[];
}

/** The cases that have a measurement. When there are too many to draw, those that changed are kept. */
export function casesToDraw(
  set: ResultSet,
  analysis: Analysis,
  links: TrialLinks = new Map(),
): { cases: CaseData[]; leftOut: number } {
  const measured = [...groupBy(analysis.summaries, caseName).values()].filter((summaries) =>
    summaries.some((summary) => metricOf(summary, summary.primary)),
  );
  const gating = groupBy(
    analysis.comparisons.filter((comparison) => comparison.gating),
    caseName,
  );
  const kept = mostNotable(
    measured,
    Math.ceil(MOST_BOXES / Math.max(4, analysis.variants.length)),
    ([first]) => Math.max(0, ...(gating.get(caseName(first)) ?? []).map(notability)),
  );
  const trials = groupBy(set.trials.entries(), ([, trial]) => keyOf(trial.variant, caseName(trial)));
  const pointsPerBox = Math.ceil(MOST_POINTS / (kept.length * analysis.variants.length));

  const variantData = (summary: Summary, index: number): VariantData => {
    const points = (trials.get(keyOf(summary.variant, caseName(summary))) ?? []).flatMap(
      ([at, { status, round, metrics }]) => {
        const value = metrics[summary.primary];
        return status === 'ok' && typeof value === 'number'
          ? { position: at + 1, round, value, href: links.get(at + 1) }
          : [];
      },
    );
    const values = points.map(({ value }) => value);
    return { ...variantStyle(summary.variant, index), summary, values, points: thin(points, pointsPerBox) };
  };
  const cases = kept.map((summaries) => {
    const { workload, scenario, primary } = summaries[0];
    const { unit, better } = summaries.flatMap((summary) => metricOf(summary, primary) ?? [])[0]!;
    return { workload, scenario, metric: primary, unit, better, variants: summaries.map(variantData) };
  });
  return { cases, leftOut: measured.length - kept.length };
}

/** At most `count` items, those that score highest, in their original order. */
export function mostNotable<Item>(
  items: readonly Item[],
  count: number,
  score: (item: Item) => number,
): Item[] {
  const kept = new Set(items.toSorted((a, b) => score(b) - score(a)).slice(0, count));
  return items.filter((item) => kept.has(item));
}

/** Evenly spaced in time, with the extremes and the outliers, which are what a reader looks for. */
function thin(points: TrialPoint[], count: number): TrialPoint[] {
  if (points.length <= count) return points;
  const lowest = points.reduce((a, b) => (b.value < a.value ? b : a));
  const highest = points.reduce((a, b) => (b.value > a.value ? b : a));
  const step = Math.ceil(points.length / count);
  return points.filter(
    (point, index) => index % step === 0 || point === lowest || point === highest || point.href,
  );
}
