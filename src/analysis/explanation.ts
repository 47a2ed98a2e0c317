import type { StandardMetric } from '../result/standard-metrics.js';
import { causeSentence, measuredByMetric } from './causes.js';
import type { Comparison, Contrast } from './comparison.js';
import type { Case, Pair } from './sides.js';
import { phaseSentence } from './start-phases.js';
import { formatAmount, formatChange, formatInterval, formatPercent } from './wording.js';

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

export interface Explanation extends Contrast {
  /** The comparisons of those FACTORS that were measured, in that order. */
  factors: Comparison[];
  /** What moved with the primary metric. Null unless the evidence supports saying. */
  sentence: string | null;
  /** The change in waiting for a CPU, and in CPU time. Null unless waiting clearly moved. */
  split: string | null;
  /** What the neighbour gained or lost. Null unless it clearly did. */
  neighbour: string | null;
}

/** From the comparisons of each pair of cases, the primary first. */
export function explain(
  contrasts: readonly (readonly Comparison[])[],
  pairs: readonly Pair<Case>[],
): Explanation[] {
  return contrasts.map((comparisons, index) => {
    const primary = comparisons[0]!;
    const { workload, scenario, baseline, candidate } = primary;
    const byMetric = measuredByMetric(comparisons);
    const work = byMetric.get('neighbour_work_per_s');
    return {
      workload,
      scenario,
      baseline,
      candidate,
      factors: FACTORS.flatMap(({ metric }) => byMetric.get(metric) ?? []),
      sentence: phaseSentence(byMetric) ?? causeSentence(primary, byMetric, pairs[index]!),
      split: splitSentence(byMetric.get('waiting_ratio'), byMetric.get('cpu_s')),
      neighbour: work?.clearChange ? neighbourSentence(work) : null,
    };
  });
}

function neighbourSentence(work: Comparison): string {
  const verb = work.clearChange === 'better' ? 'gained' : 'lost';
  return `The neighbour ${verb} ${formatAmount(work.change!, work)} ${work.scale === 'relative' ? 'of' : 'in'} its throughput.`;
}

/** The share is far steadier than run time, and so can be clear where that is not. It never stands in for it. */
function splitSentence(waiting: Comparison | undefined, cpu: Comparison | undefined): string | null {
  if (!waiting?.clearChange || !waiting.interval || !cpu?.interval) return null;
  const [from, to] = [waiting.baselineMedian!, waiting.candidateMedian!].map(formatPercent);
  const points = waiting.interval.map((end) => `${end < 0 ? '-' : '+'}${formatPercent(end).slice(0, -1)}`);
  return (
    `It waited for a CPU ${to} of the time, against ${from} (${points.join(' to ')} points); ` +
    `its CPU time changed by ${formatChange(cpu.change, cpu)} (${formatInterval(cpu.interval, cpu)}).`
  );
}
