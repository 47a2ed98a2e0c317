import { setTimeout as sleep } from 'node:timers/promises';
import { allEnded } from '../../base/waiting.js';
import { collecting } from '../../collect/collector.js';
import type { Evidence } from '../../collect/evidence.js';
import { RELIST_PERIOD_MS } from '../../experiment/drivers.js';
import { unlessStalled, type HeldPod } from '../../pods/bench-node.js';
import type { TrialContext } from '../trial-context.js';

const PERCENTILES = { p50: 50, p90: 90, p99: 99, max: 100 };
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** Starts copies of the plan's pod, and resolves once all are seen Running. */
export function startPods(
  { node, plan, signal }: TrialContext,
  count: number,
  intervalMs = 0,
): Promise<HeldPod[]> {
  const starts = Array.from({ length: count }, async (_, index) => {
    await sleep(index * intervalMs, undefined, { signal });
    return node.launch(plan.pods[0]!, signal);
  });
  // Even after a failure every create must be over, or a pod could appear behind the teardown.
  return allEnded(starts);
}

/** Runs the measured work inside the collectors' windows. */
export function measured<T>(context: TrialContext, work: () => Promise<T>): Promise<T> {
  return collecting('placed', context, () => collecting('work', context, work));
}

/**
 * Pauses that cover a period in even steps. Each round shifts them by another part of a step, which multiples of the
 * golden ratio spread evenly for any number of rounds. Nothing else enters, so both sides of a pair get the same.
 */
export function spreadPausesMs(count: number, periodMs: number, round: number): number[] {
  const shift = (round * GOLDEN_RATIO) % 1;
  const stepMs = periodMs / count;
  const indexes = Array.from({ length: count }, (_, index) => index);
  // Steps that add up to whole relist periods would meet the relist at the same points again, so each lap lies later.
  const lap =
    indexes.find(
      (steps) => stepMs > 0 && steps > 0 && (steps * periodMs) % (count * RELIST_PERIOD_MS) === 0,
    ) ?? count;
  return indexes.map(
    (index) => (index + shift) * stepMs + (Math.floor(index / lap) * RELIST_PERIOD_MS) / count,
  );
}

/** Nearest rank, so that the figures compare with upstream's. */
export function percentileOf(values: readonly number[], percent: number): number | undefined {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];
}

export function addPercentiles(
  evidence: Evidence,
  prefix: string,
  valuesMs: readonly number[],
  reasonIfNone?: string,
): void {
  for (const [name, percent] of Object.entries(PERCENTILES))
    evidence.add(`${prefix}_${name}_ms`, percentileOf(valuesMs, percent), reasonIfNone);
}

/** It may take as long as a pod may take to start. */
export function awaitKubelet<T>(
  { podTimeoutMs, signal }: TrialContext,
  what: string,
  wait: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  return unlessStalled({ what, timeoutMs: podTimeoutMs, signal }, wait);
}
