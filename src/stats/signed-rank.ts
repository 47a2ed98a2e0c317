import { hodgesLehmann } from './hodges-lehmann.js';
import {
  ALPHA,
  approximateP,
  approximateRejections,
  ascending,
  exactP,
  exactRejections,
  memoized,
  tieGroups,
  type RankTest,
} from './ranks.js';

const MAX_EXACT_PAIRS = 50;

/**
 * Wilcoxon's test that paired differences are centred on zero. Exact up to 50 pairs, ties included.
 * Zeros are ranked and then left out (Pratt, 1959), which keeps the test in step with the interval.
 * With a `share` of the error rate, p and the interval allow for the looks that have the rest.
 */
export function signedRankTest(differences: readonly number[], share = 1): RankTest {
  const sorted = ascending(differences);
  const halves = sorted.map((difference) => difference / 2);
  return {
    p: Math.min(1, pValue(sorted) / share),
    smallestP: Math.min(1, smallestPairedP(sorted.length) / share),
    ...hodgesLehmann(
      { rows: halves, columns: halves, triangle: true },
      rejections(sorted.length, ALPHA * share),
    ),
  };
}

export function smallestPairedP(pairs: number): number {
  return Math.min(1, 2 / 2 ** pairs);
}

function pValue(sorted: Float64Array): number {
  const split = sorted.findLastIndex((value) => value <= 0) + 1;
  const [positive, others] = [sorted.subarray(split), sorted.subarray(0, split).map((value) => -value)];
  // Ranks are doubled, so that the mean rank of a tie is whole too.
  const ranks: number[] = [];
  let [ranked, observed, total, squares] = [0, 0, 0, 0];
  for (const { value, size, inFirst } of tieGroups(positive, others.reverse())) {
    const rank = 2 * ranked + size + 1;
    ranked += size;
    if (value === 0) continue;
    for (let i = 0; i < size; i++) ranks.push(rank);
    observed += inFirst * rank;
    total += size * rank;
    squares += size * rank ** 2;
  }
  if (sorted.length <= MAX_EXACT_PAIRS) return exactP(subsetSums(ranks), observed);
  return approximateP(observed / 2 - total / 4, squares / 16);
}

/** How many subsets of the ranks add up to each total. */
function subsetSums(ranks: readonly number[]): Float64Array {
  const counts = new Float64Array(ranks.reduce((sum, rank) => sum + rank, 1));
  counts[0] = 1;
  let reach = 0;
  for (const rank of ranks) {
    for (let sum = reach; sum >= 0; sum--) counts[sum + rank]! += counts[sum]!;
    reach += rank;
  }
  return counts;
}

// Taken from the distribution without ties, which is conservative when there are some.
const rejections = memoized((n: number, alpha: number): number =>
  n <= MAX_EXACT_PAIRS
    ? exactRejections(subsetSums(Array.from({ length: n }, (_, index) => 2 * (index + 1))), alpha)
    : approximateRejections((n * (n + 1)) / 4, (n * (n + 1) * (2 * n + 1)) / 24, alpha),
);
