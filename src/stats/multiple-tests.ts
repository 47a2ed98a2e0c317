import { ALPHA, ascending } from './ranks.js';

/** Holm's step-down adjustment (1979), which bounds the chance of any false alarm. Keeps the order given. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  const smallestFirst = pValues.map((p, index) => ({ p, index })).sort((a, b) => a.p - b.p);
  let floor = 0;
  for (const [position, { p, index }] of smallestFirst.entries()) {
    floor = Math.max(floor, Math.min(1, p * (pValues.length - position)));
    adjusted[index] = floor;
  }
  return adjusted;
}

/**
 * The largest p that Benjamini and Hochberg's step-up procedure (1995) accepts, or 0 if it accepts none. When
 * nothing differs it is as strict as Holm's, but many real changes together pass with few rounds.
 */
export function discoveryCutoff(pValues: readonly number[]): number {
  return ascending(pValues).findLast((p, index) => p * pValues.length < ALPHA * (index + 1)) ?? 0;
}
