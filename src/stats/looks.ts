import { MAX_ROUNDS, minimumRounds } from './rounds.js';

// A group sequential design with the error rate split beforehand among the looks (Slud and Wei, 1982), and intervals
// that hold at all of them together (Jennison and Turnbull, 1989). Adding the shares up needs no assumption about
// the noise, and leaves the rule for stopping free.
const EARLY_LOOKS = 4;
export const LOOK_SHARES = { early: 0.1, last: 0.6 };
const LEAST_GROWTH = 1.3;

/** The rounds after which a comparison may be called early: from the first that could call one, up to those expected. */
export function planLooks(comparisonCount: number, expectedRounds: number): number[] {
  const first = minimumRounds(Math.max(1, comparisonCount) / LOOK_SHARES.early);
  const growth = Math.max(LEAST_GROWTH, (Math.min(expectedRounds, MAX_ROUNDS) / first) ** (1 / EARLY_LOOKS));
  return Array.from({ length: EARLY_LOOKS }, (_, index) => Math.round(first * growth ** index));
}
