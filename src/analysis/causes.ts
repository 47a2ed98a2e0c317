import { ALPHA } from '../stats/ranks.js';
import { medianOf } from '../stats/shift.js';
import { hasChanged, type Comparison } from './comparison.js';
import type { Case, Pair } from './sides.js';
import { formatPercent, formatValue } from './wording.js';

type ByMetric = ReadonlyMap<string, Comparison>;

const CAUSES = [
  {
    metric: 'runqueue_wait_s',
    name: 'run-queue wait',
    less: 'waited less for a CPU',
    more: 'waited longer for a CPU',
  },
  {
    metric: 'throttled_s',
    name: 'throttled',
    less: 'was stopped less by its CFS quota',
    more: 'was stopped more by its CFS quota',
  },
  {
    metric: 'cpu_s',
    name: 'CPU time',
    less: 'took less CPU for the same work',
    more: 'took more CPU for the same work',
  },
  {
    metric: 'steal_s',
    name: 'steal',
    less: 'lost less to the hypervisor',
    more: 'lost more to the hypervisor',
  },
];

// A cause is named only if it moved by at least this share of the change in run time.
const LEAST_SHARE = 0.5;
// Stalls in less than this share of a trial hardly reach its 99th percentile.
const LEAST_STALLED_SHARE = 0.01;

/** What moved with the primary metric, in the medians that the tables show. Null unless the evidence supports saying. */
export function causeSentence(primary: Comparison, byMetric: ByMetric, pair: Pair<Case>): string | null {
  if (!hasChanged(primary)) return null;
  const isServer = pair[1].summary.containers.some(({ role }) => role === 'load');
  const runTime = byMetric.get('wall_s') ?? byMetric.get('time_s');
  // A server runs as long as its load, and a fixed run as long as it is told to: neither has a run time to split.
  if (!isServer && runTime?.verdict === primary.verdict) return runTimeSentence(primary, runTime, byMetric);
  const subject = isServer ? 'The server' : 'It';
  const stalls = (metric: string): Comparison | undefined => {
    const factor = byMetric.get(metric);
    if (!factor || !runTime || factor.p! >= ALPHA) return undefined;
    return growthOf(factor, primary) >= LEAST_STALLED_SHARE * runTime.baselineMedian! ? factor : undefined;
  };
  const [throttled, waited] = [stalls('throttled_s'), stalls('runqueue_wait_s')];
  const periods = throttled && throttledPeriods(pair);
  if (periods) return `${subject} was ${periods}.`;
  const factor = throttled ?? waited;
  return factor ? `${subject} ${clauseOf(factor, primary)}.` : null;
}

function runTimeSentence(primary: Comparison, runTime: Comparison, byMetric: ByMetric): string | null {
  const total = growthOf(runTime, primary);
  if (total <= 0) return null;
  const clauses = CAUSES.flatMap(({ metric }) => byMetric.get(metric) ?? [])
    .filter((factor) => factor.p! < ALPHA && growthOf(factor, primary) >= LEAST_SHARE * total)
    .sort((a, b) => growthOf(b, primary) - growthOf(a, primary))
    .map((factor) => clauseOf(factor, primary));
  return clauses.length > 0 ? `It ${clauses.join(', and ')}.` : null;
}

/** In seconds, and positive when it moved the way that would explain the verdict. */
function growthOf({ baselineMedian, candidateMedian }: Comparison, { verdict }: Comparison): number {
  return (verdict === 'worse' ? 1 : -1) * (candidateMedian! - baselineMedian!);
}

function clauseOf(factor: Comparison, { verdict }: Comparison): string {
  const { name, less, more } = CAUSES.find(({ metric }) => metric === factor.metric)!;
  const [from, to] = [factor.baselineMedian!, factor.candidateMedian!].map((median) =>
    formatValue(median, 's'),
  );
  return `${verdict === 'worse' ? more : less} (${name} ${from} → ${to})`;
}

/** Such as `throttled in 40.0% of CFS periods under limit, and never under no-limit`. */
function throttledPeriods(pair: Pair<Case>): string | undefined {
  const [most, least] = pair
    .map((side) => ({ ...side, share: throttledShare(side) }))
    .sort((a, b) => b.share - a.share);
  if (!(most!.share > least!.share)) return undefined;
  const isNever = least!.valid.every(({ metrics }) => metrics.throttled_periods_count === 0);
  return (
    `throttled in ${formatPercent(most!.share)} of CFS periods under ${most!.summary.variant}, ` +
    `and ${isNever ? 'never' : `in ${formatPercent(least!.share)}`} under ${least!.summary.variant}`
  );
}

/** The median share of a trial's periods that ended in throttling. NaN when a trial does not tell. */
function throttledShare({ valid }: Case): number {
  const shares = valid.map(
    ({ metrics: { throttled_periods_count: count = NaN, wall_s = NaN }, placement }) =>
      count === 0 ? 0 : Math.min(1, (count * (placement?.quotaPeriodMs ?? NaN)) / (1000 * wall_s)),
  );
  return shares.some(Number.isNaN) ? NaN : medianOf(shares);
}
