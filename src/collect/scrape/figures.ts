import { sum } from 'simple-statistics';
import type { ScrapedMetric } from '../../job/metric-sources.js';
import { seriesOfPod, type Owner } from './attribution.js';
import { isCumulative, isDistribution, type Change } from './differences.js';
import { parseNumber } from './exposition.js';

export interface OwnedChange extends Change {
  owners: Owner[];
}

/** What one source showed over one trial. */
export interface Observation {
  changes: OwnedChange[];
  types: Map<string, string>;
  pods: { workload?: Owner | undefined; neighbour?: Owner | undefined };
  /** When the trial ended, on the wall clock. */
  endedAtMs: number;
}

/** `early` means that a later scrape may have it. */
export type Figure = { value: number; lowerBound: boolean } | { missing: string; early?: boolean };

/** Reduces the series that a rule selects to one number. */
export function figureOf(rule: ScrapedMetric, observation: Observation): Figure {
  const { series, of, take = defaultTake(series, observation) } = rule;
  if (of && !observation.pods[of]) return { missing: `this trial has no ${of} pod` };
  const isPlain = take === 'increase' || take === 'last';
  const parts = isPlain ? [''] : take === 'mean' ? ['_count', '_sum'] : ['_bucket'];
  const selected = select(rule, parts, observation);
  const present = selected.filter(({ gone }) => !gone);
  if (present.length === 0) return absence(rule, `${series}${parts[0]}`, observation);
  if (present.some(({ timestampMs = Infinity }) => timestampMs < observation.endedAtMs))
    return { missing: `the source's sample of ${series} is from before the trial ended`, early: true };
  if (take === 'last') return finite(series, sum(present.map(({ value }) => value)), false);
  if (present.some(({ increase }) => increase === undefined))
    return { missing: `the device had no ${series} before the trial` };

  const incomplete = selected.some(({ reset, gone }) => reset || gone);
  if (take === 'increase') return finite(series, totalIncrease(present), incomplete);
  // What is left of a distribution is no bound on its mean or percentiles.
  if (incomplete) return { missing: `${series} was reset during the trial` };
  if (take !== 'mean') return percentile(series, present, Number(take.slice(1)) / 100);
  const [count = 0, total = 0] = parts.map((part) =>
    totalIncrease(present.filter(({ name }) => name === series + part)),
  );
  return count > 0 ? finite(series, total / count, false) : noObservations(series);
}

/** The names whose samples and types `figureOf` may need. */
export function namesNeededBy({ series }: ScrapedMetric): string[] {
  return [
    series.replace(/_(bucket|sum|count)$/, ''),
    ...['', '_bucket', '_sum', '_count'].map((part) => series + part),
  ];
}

function defaultTake(series: string, observation: Observation): NonNullable<ScrapedMetric['take']> {
  if (isDistribution(observation, series)) return 'mean';
  return isCumulative(observation, series) ? 'increase' : 'last';
}

function select(
  { series, labels = {}, of }: ScrapedMetric,
  parts: string[],
  { changes, pods }: Observation,
): OwnedChange[] {
  const wanted = Object.entries(labels);
  const matching = changes.filter(
    (change) =>
      parts.some((part) => change.name === series + part) &&
      wanted.every(([name, value]) => (change.labels[name] ?? '') === value),
  );
  return of ? seriesOfPod(matching, pods[of]!) : matching;
}

function absence({ labels, of }: ScrapedMetric, name: string, { changes }: Observation): Figure {
  const others = changes.filter((change) => change.name === name && !change.gone);
  if (others.length === 0) return { missing: `the source has no ${name}` };
  const conditions = [labels && 'has those labels', of && `belongs to the ${of}`].filter(Boolean);
  return { missing: `no series of ${name} ${conditions.join(' and ')}` };
}

/** Linear within its bucket, as Prometheus's histogram_quantile is. */
function percentile(series: string, buckets: readonly Change[], fraction: number): Figure {
  const counts = new Map<number, number>();
  for (const { labels, increase = 0 } of buckets) {
    const bound = parseNumber(labels.le ?? '');
    counts.set(bound, (counts.get(bound) ?? 0) + increase);
  }
  const rank = fraction * (counts.get(Infinity) ?? 0);
  if (!(rank > 0)) return noObservations(series);
  let [floor, below] = [0, 0];
  for (const [bound, count] of [...counts].sort(([a], [b]) => a - b)) {
    if (bound === Infinity) break;
    if (count >= rank) {
      const from = Math.min(floor, bound);
      return finite(series, from + ((bound - from) * (rank - below)) / (count - below), false);
    }
    [floor, below] = [bound, count];
  }
  return finite(series, floor, true);
}

function totalIncrease(changes: readonly Change[]): number {
  return sum(changes.map(({ increase = 0 }) => increase));
}

function noObservations(series: string): Figure {
  return { missing: `${series} observed nothing during the trial` };
}

function finite(series: string, value: number, lowerBound: boolean): Figure {
  return Number.isFinite(value) ? { value, lowerBound } : { missing: `${series} is not a finite number` };
}
