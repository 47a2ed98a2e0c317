import { hodgesLehmann } from './hodges-lehmann.js';
import {
  approximateP,
  approximateRejections,
  ascending,
  exactP,
  exactRejections,
  memoized,
  tieGroups,
  type RankTest,
} from './ranks.js';

// The exact distribution costs the square of this, however the sizes are split.
const MAX_EXACT_PRODUCT = 50 * 50;

/** The test that two independent samples are alike. Exact up to 50 a side, ties included. */
export function mannWhitneyTest(baseline: readonly number[], candidate: readonly number[]): RankTest {
  const [rows, before] = [ascending(candidate), ascending(baseline)];
  const columns = before.map((value) => -value).reverse();
  return {
    p: pValue(rows, before),
    smallestP: smallestUnpairedP(rows.length, before.length),
    ...hodgesLehmann({ rows, columns, triangle: false }, rejections(rows.length, before.length)),
  };
}

export function smallestUnpairedP(n: number, m: number): number {
  return Math.min(1, 2 / binomial(n + m, n));
}

function pValue(first: Float64Array, second: Float64Array): number {
  const [n, m] = [first.length, second.length];
  const groups = tieGroups(first, second);
  let [twiceU, secondBelow, tieTerm] = [0, 0, 0];
  for (const { size, inFirst } of groups) {
    twiceU += inFirst * (2 * secondBelow + size - inFirst);
    secondBelow += size - inFirst;
    tieTerm += size ** 3 - size;
  }
  if (n * m > MAX_EXACT_PRODUCT) {
    const variance = ((n * m) / 12) * (n + m + 1 - tieTerm / ((n + m) * (n + m - 1)));
    return approximateP((twiceU - n * m) / 2, variance);
  }
  if (tieTerm === 0) return exactP(untiedDistribution(n, m), twiceU);
  // Ties need a distribution of their own. Seen from the nearer end, little of it has to be worked out.
  if (twiceU > n * m) return pValue(second, first);
  const sizes = groups.map(({ size }) => size);
  return exactP(distribution(sizes, n, m, twiceU), twiceU);
}

/**
 * How many ways of dealing these tie groups into samples of n and m give each value of 2U up to `limit`.
 * One more entry holds all the higher values together.
 */
function distribution(groupSizes: readonly number[], n: number, m: number, limit = 2 * n * m): Float64Array {
  // ways[k] is the distribution once k of the values dealt so far have gone to the first sample.
  const ways = Array.from({ length: n + 1 }, (_, k) => new Float64Array(Math.min(2 * k * m, limit) + 2));
  ways[0]![0] = 1;
  let dealt = 0;
  for (const size of groupSizes) {
    for (let k = Math.min(n, dealt); k >= Math.max(0, dealt - m); k--) {
      const from = ways[k]!;
      const inSecond = dealt - k;
      for (let taken = Math.max(1, inSecond + size - m); taken <= Math.min(size, n - k); taken++) {
        const to = ways[k + taken]!;
        const gain = taken * (2 * inSecond + size - taken);
        const leastStillToCome = 2 * (n - k - taken) * (inSecond + size - taken);
        const choices = binomial(size, taken);
        const highest = Math.min(2 * k * inSecond, limit - gain - leastStillToCome);
        for (let u = 0; u <= highest; u++) to[u + gain]! += choices * from[u]!;
      }
    }
    dealt += size;
  }
  const counts = ways[n]!;
  counts[limit + 1] = Math.max(0, binomial(n + m, n) - counts.reduce((sum, count) => sum + count, 0));
  return counts;
}

const untiedDistribution = memoized((n: number, m: number): Float64Array =>
  distribution(Array<number>(n + m).fill(1), n, m),
);

// Taken from the distribution without ties, which is conservative when there are some.
const rejections = memoized((n: number, m: number): number =>
  n * m <= MAX_EXACT_PRODUCT
    ? exactRejections(untiedDistribution(n, m))
    : approximateRejections((n * m) / 2, (n * m * (n + m + 1)) / 12),
);

function binomial(n: number, k: number): number {
  let result = 1;
  for (let i = 1; i <= Math.min(k, n - k); i++) result = (result * (n + 1 - i)) / i;
  return result;
}
