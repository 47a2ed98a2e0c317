import { formatValue } from '../analysis/wording.js';
import type { Trial } from '../result/format.js';

// The share of its time in which a sliced workload may wait for a CPU, and that in which it may be off one at all.
const MOST_WAITING = 0.03;
const MOST_OFF_CPU = 0.05;
// Starting and ending a program takes about this long, however short it is.
const SLACK_S = 0.005;
// Stopping by the clock halves a sliced time, at least. Noise seldom takes this much off.
const MOST_SHORTER = 0.25;

/** Kubelet releases differ in whether a pinned pod has a quota, which no plan foresees. */
export function werePlacedAlike(trials: readonly Trial[]): boolean {
  const places = trials.map(
    ({ placement }) => `${placement?.cpus} ${placement?.quotaCpus} ${placement?.podQuotaCpus}`,
  );
  return new Set(places).size < 2;
}

/** Why these valid trials, measured in slices of each other, cannot be believed. It never looks at who was faster. */
export function doubtAboutSlices(trials: readonly Trial[]): string | undefined {
  if (!werePlacedAlike(trials)) return 'its CPUs or its quota differed between the variants';
  for (const trial of trials) {
    const doubt = doubtAbout(trial);
    if (doubt) return `under ${trial.variant} ${doubt}`;
  }
  return undefined;
}

/** A program that stops by the clock does less in slices, and passes every other check. */
export function doubtAgainstWhole(sliced: readonly Trial[], whole: readonly Trial[]): string | undefined {
  for (const { variant, metrics } of sliced) {
    const twin = whole.find((trial) => trial.variant === variant && trial.status === 'ok');
    if (!twin) return `under ${variant} the whole trial that was to check them gave no result`;
    const [inSlices, unbroken] = [metrics.wall_s!, twin.metrics.wall_s!];
    if (inSlices + SLACK_S < (1 - MOST_SHORTER) * unbroken)
      return `under ${variant} it ran for ${formatValue(inSlices, 's')}, but for ${formatValue(unbroken, 's')} without breaks, so it may stop by the clock`;
  }
  return undefined;
}

function doubtAbout({ metrics, placement }: Trial): string | undefined {
  const { wall_s = NaN, cpu_s = NaN, steal_s = NaN, runqueue_wait_s = NaN, waiting_ratio = NaN } = metrics;
  const { throttled_periods_count = NaN, pod_throttled_s = NaN } = metrics;
  const percent = (share: number): string => `${Math.round(100 * share)}%`;
  if (Number.isNaN(wall_s + cpu_s + steal_s + waiting_ratio + throttled_periods_count + pod_throttled_s))
    return 'its waiting or its throttling could not be read';
  if (throttled_periods_count > 0 || pod_throttled_s > 0) return 'it was throttled';
  // The quota fills up while the node is frozen, which hides throttling.
  if (cpu_s > (placement?.quotaCpus ?? Infinity) * wall_s * (1 + MOST_WAITING) + SLACK_S)
    return 'it used more CPU than its quota would allow without breaks';
  if (waiting_ratio > MOST_WAITING && runqueue_wait_s > SLACK_S)
    return `it waited for a CPU ${percent(waiting_ratio)} of the time`;
  const offCpuSeconds = wall_s - cpu_s - steal_s;
  return offCpuSeconds > MOST_OFF_CPU * wall_s + SLACK_S
    ? `it slept or was blocked ${percent(offCpuSeconds / wall_s)} of the time, which passes while frozen too`
    : undefined;
}
