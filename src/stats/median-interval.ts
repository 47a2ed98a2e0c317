import { ALPHA, ascending } from './ranks.js';

/** The order statistics that hold the true median at least 95% of the time. Null for fewer than six values. */
export function medianInterval(values: readonly number[]): [number, number] | null {
  const sorted = ascending(values);
  const n = sorted.length;
  // Binomial terms as logarithms, since 2⁻ⁿ underflows in a long run.
  let [dropped, logTerm] = [-1, -n * Math.LN2];
  for (let tail = Math.exp(logTerm); tail <= ALPHA / 2; tail += Math.exp(logTerm)) {
    dropped++;
    logTerm += Math.log((n - dropped) / (dropped + 1));
  }
  return dropped < 0 ? null : [sorted[dropped]!, sorted[n - 1 - dropped]!];
}
