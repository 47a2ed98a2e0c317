import { ALPHA } from '../stats/ranks.js';
import type { Comparison } from './comparison.js';
import { hasChanged } from './verdict.js';
import { formatValue } from './wording.js';

const TO_CONTAINER = {
  phase_kubelet_ms: 'before its sandbox',
  phase_sandbox_ms: 'on its sandbox',
  phase_container_ms: 'starting its container',
};
const PHASES_OF: Record<string, Record<string, string>> = {
  pod_start_p50_ms: { ...TO_CONTAINER, phase_report_ms: 'waiting to be reported' },
  container_start_p50_ms: TO_CONTAINER,
};

// A phase is named only if it moved by at least this share of the change in the whole.
const LEAST_SHARE = 0.2;

/** The phases in which a pod's start changed. Null unless it did, and some clearly moved with it. */
export function phaseSentence(byMetric: ReadonlyMap<string, Comparison>): string | null {
  const whole = Object.keys(PHASES_OF)
    .flatMap((metric) => byMetric.get(metric) ?? [])
    .find((each) => each.gating && hasChanged(each));
  if (!whole) return null;
  const isWorse = whole.verdict === 'worse';
  const growthOf = ({ baselineMedian, candidateMedian }: Comparison): number =>
    (isWorse ? 1 : -1) * (candidateMedian! - baselineMedian!);
  const clauses = Object.entries(PHASES_OF[whole.metric]!).flatMap(([metric, words]) => {
    const phase = byMetric.get(metric);
    if (!phase || phase.p! >= ALPHA || growthOf(phase) < LEAST_SHARE * Math.abs(growthOf(whole))) return [];
    return `${words} (${formatValue(phase.baselineMedian!, 'ms')} → ${formatValue(phase.candidateMedian!, 'ms')})`;
  });
  return clauses.length > 0
    ? `Each pod spent ${isWorse ? 'more' : 'less'} time ${clauses.join(' and ')}.`
    : null;
}
