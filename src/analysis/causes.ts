import { ALPHA } from '../stats/ranks.js';
import { medianOf } from '../stats/shift.js';
import type { Comparison } from './comparison.js';
import type { Case, Pair } from './sides.js';
import { hasChanged } from './verdict.js';
import { formatPercent, formatValue } from './wording.js';

type ByMetric = ReadonlyMap<string, Comparison>;

export function measuredByMetric(comparisons: readonly Comparison[]): ByMetric {
  return new Map(comparisons.filter(({ n }) => n > 0).map((each) => [each.metric, each]));
}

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

/** The times that account for a changed primary metric, and whether they are parts of a run time that changed. */
export function causesOf(
  primary: Comparison,
  byMetric: ByMetric,
  pair: Pair<Case>,
): { factors: Comparison[]; splitsRunTime: boolean } {
  const runTime = byMetric.get('wall_s') ?? byMetric.get('time_s');
  // A server runs as long as its load, and a fixed run as long as it is told to: neither has a run time to split.
  const splitsRunTime = !isServer(pair) && runTime?.verdict === primary.verdict;
  if (!runTime || !hasChanged(primary)) return { factors: [], splitsRunTime };
  const grownBy = (seconds: number, metrics: readonly string[]): Comparison[] =>
    metrics
      .flatMap((metric) => byMetric.get(metric) ?? [])
      .filter((factor) => factor.p! < ALPHA && growthOf(factor, primary) >= seconds);
  if (!splitsRunTime) {
    const stalls = grownBy(LEAST_STALLED_SHARE * runTime.baselineMedian!, ['throttled_s', 'runqueue_wait_s']);
    return {
      factors: followsCpuShare(primary, runTime, byMetric.get('cpu_s')) ? stalls.slice(0, 1) : [],
      splitsRunTime,
    };
  }
  const total = growthOf(runTime, primary);
  const parts =
    total > 0
      ? grownBy(
          LEAST_SHARE * total,
          CAUSES.map(({ metric }) => metric),
        )
      : [];
  // A throttled thread counts as waiting too, which must not read as a second cause.
  const throttled = parts.find(({ metric }) => metric === 'throttled_s');
  const isEcho = (part: Comparison): boolean =>
    throttled !== undefined &&
    part.metric === 'runqueue_wait_s' &&
    growthOf(part, primary) - growthOf(throttled, primary) < LEAST_SHARE * total;
  const factors = parts.filter((part) => !isEcho(part));
  return { factors: factors.sort((a, b) => growthOf(b, primary) - growthOf(a, primary)), splitsRunTime };
}

/** What moved with the primary metric, in the medians that the tables show. Null unless the evidence supports saying. */
export function causeSentence(primary: Comparison, byMetric: ByMetric, pair: Pair<Case>): string | null {
  const { factors, splitsRunTime } = causesOf(primary, byMetric, pair);
  if (factors.length === 0) return null;
  const subject = isServer(pair) ? 'The server' : 'It';
  const periods = !splitsRunTime && factors[0]!.metric === 'throttled_s' && throttledPeriods(primary, pair);
  if (periods) return `${subject} was ${periods}.`;
  return `${subject} ${factors.map((factor) => clauseOf(factor, primary)).join(', and ')}.`;
}

/** A short stall can reach a latency's tail, but a throughput only through the share of a CPU that is left to work with. */
function followsCpuShare(primary: Comparison, runTime: Comparison, cpu: Comparison | undefined): boolean {
  if (primary.better !== 'higher' || !cpu) return true;
  const growth = ({ baselineMedian, candidateMedian }: Comparison): number =>
    Math.log(candidateMedian! / baselineMedian!);
  return (growth(cpu) - growth(runTime)) / growth(primary) >= LEAST_SHARE;
}

function isServer(pair: Pair<Case>): boolean {
  return pair[1].summary.containers.some(({ role }) => role === 'load');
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
function throttledPeriods({ verdict }: Comparison, pair: Pair<Case>): string | undefined {
  const worseFirst = verdict === 'worse' ? pair.toReversed() : pair;
  const [most, least] = worseFirst.map((side) => ({ ...side, share: throttledShare(side) }));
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
