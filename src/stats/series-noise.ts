import { mean, rootMeanSquare } from 'simple-statistics';
import { ascending } from './ranks.js';
import { medianOf } from './shift.js';

/**
 * The noise of one value, from the differences between neighbours (von Neumann), so that neither a steady
 * trend nor a few steps and spikes pass for noise. Needs three values.
 */
export function successiveNoise(values: readonly number[]): { sigma: number; degreesOfFreedom: number } {
  const steps = values.slice(1).map((value, index) => value - (values[index] ?? value));
  const trend = medianOf(steps);
  const deviations = steps.map((step) => Math.abs(step - trend));
  // A median of zero means rounded values, whose every real step would otherwise count as a spike.
  const typical = medianOf(deviations) || mean(deviations) * 2;
  const ordinary = deviations.filter((deviation) => deviation <= 10 * typical);
  const squares = ordinary.reduce((sum, deviation) => sum + deviation ** 2, 0);
  const free = Math.max(1, ordinary.length - 1);
  // Neighbouring differences share a value, which leaves about two thirds of the degrees of freedom.
  return { sigma: Math.sqrt(squares / free / 2), degreesOfFreedom: Math.max(1, (2 * free) / 3) };
}

/**
 * The noise on the high side alone, from how far values stand above the median of the five around them.
 * Timings are skewed: a busy host makes a run much slower, and nothing makes it as much faster.
 */
export function upwardNoise(values: readonly number[]): number {
  const rises = values.slice(2, -2).map((value, start) => value - medianOf(values.slice(start, start + 5)));
  const sorted = [...ascending(rises.filter((rise) => rise > 0))];
  // One broken night must not blind a gate for weeks.
  if ((sorted.at(-1) ?? 0) > 3 * (sorted.at(-2) ?? 0)) sorted.pop();
  return sorted.length > 0 ? rootMeanSquare(sorted) : 0;
}
