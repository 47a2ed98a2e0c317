import type { StandardMetric } from '../result/standard-metrics.js';
import { ALPHA } from '../stats/ranks.js';
import { clearChanges } from './clear-changes.js';
import { hasChanged, type Comparison, type Contrast } from './comparison.js';
import { formatAmount, formatValue } from './wording.js';

/** What is shown beside every primary metric. The times overlap, so they are never added up. */
export const FACTORS = [
  { metric: 'wall_s', label: 'run time' },
  { metric: 'cpu_s', label: 'CPU time' },
  { metric: 'runqueue_wait_s', label: 'run-queue wait' },
  { metric: 'throttled_s', label: 'throttled' },
  { metric: 'steal_s', label: 'steal' },
  { metric: 'migrations_count', label: 'migrations' },
  { metric: 'pod_start_s', label: 'pod start' },
  { metric: 'neighbour_work_per_s', label: 'neighbour work' },
] as const satisfies readonly { metric: StandardMetric; label: string }[];

const CAUSES = [
  {
    metric: 'runqueue_wait_s',
    name: 'run-queue wait',
    less: 'it waited less for a CPU',
    more: 'it waited longer for a CPU',
  },
  {
    metric: 'throttled_s',
    name: 'throttling',
    less: 'its CFS quota stopped it less',
    more: 'its CFS quota stopped it more',
  },
  {
    metric: 'cpu_s',
    name: 'CPU time',
    less: 'the same work took less CPU',
    more: 'the same work took more CPU',
  },
  {
    metric: 'steal_s',
    name: 'steal',
    less: 'the hypervisor took less from it',
    more: 'the hypervisor took more from it',
  },
];

// A cause is named only if it moved by at least this share of the change in run time.
const LEAST_SHARE = 0.5;

export interface Explanation extends Contrast {
  /** The comparisons of those FACTORS that were measured, in that order. */
  factors: Comparison[];
  /** What moved with the primary metric. Null unless the evidence supports saying. */
  sentence: string | null;
  /** What the neighbour gained or lost. Null unless it clearly did. */
  neighbour: string | null;
}

/** From the comparisons of each contrast, the primary first. */
export function explain(contrasts: readonly (readonly Comparison[])[]): Explanation[] {
  const explanations = contrasts.map(explainContrast);
  const changed = clearChanges(explanations.flatMap(({ factors }) => factors));
  return explanations.map((explanation) => {
    const work = explanation.factors.find(({ metric }) => metric === 'neighbour_work_per_s');
    return { ...explanation, neighbour: work && changed.has(work) ? neighbourSentence(work) : null };
  });
}

function explainContrast(comparisons: readonly Comparison[]): Omit<Explanation, 'neighbour'> {
  const primary = comparisons[0]!;
  const { workload, scenario, baseline, candidate } = primary;
  const byMetric = new Map(comparisons.filter(({ n }) => n > 0).map((each) => [each.metric, each]));
  const factors = FACTORS.flatMap(({ metric }) => byMetric.get(metric) ?? []);
  return { workload, scenario, baseline, candidate, factors, sentence: causeSentence(primary, byMetric) };
}

function causeSentence(primary: Comparison, byMetric: ReadonlyMap<string, Comparison>): string | null {
  if (!hasChanged(primary)) return null;
  const direction = primary.verdict === 'worse' ? 1 : -1;
  const runTime = byMetric.get('wall_s') ?? byMetric.get('time_s');
  // Totals over the run cannot explain a change, such as in tail latency, that left the run as long as it was.
  if (runTime?.verdict !== primary.verdict) return null;
  const growth = (each: Comparison): number => direction * (each.candidateMedian! - each.baselineMedian!);
  if (growth(runTime) <= 0) return null;
  const causes = CAUSES.flatMap((cause) => {
    const factor = byMetric.get(cause.metric);
    if (!factor || factor.p! >= ALPHA || growth(factor) < LEAST_SHARE * growth(runTime)) return [];
    return { ...cause, seconds: growth(factor) };
  }).sort((a, b) => b.seconds - a.seconds);
  if (causes.length === 0) return null;
  const amounts = causes.map(({ name, seconds }) => `${name} by ${formatValue(seconds, 's')}`).join(' and ');
  const meaning = causes.map(({ less, more }) => (direction > 0 ? more : less)).join(', and ');
  return `Run time ${direction > 0 ? 'rose' : 'fell'} by ${formatValue(growth(runTime), 's')}, and with it ${amounts}: ${meaning}.`;
}

function neighbourSentence(work: Comparison): string {
  const verb = work.verdict === 'better' ? 'gained' : 'lost';
  return `The neighbour ${verb} ${formatAmount(work.change!, work)} ${work.scale === 'relative' ? 'of' : 'in'} its throughput.`;
}
