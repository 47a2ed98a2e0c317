import { quantileSorted } from 'simple-statistics';

const WHISKER_REACH = 1.5;

/** Tukey's: each whisker ends at the furthest value within 1.5 box lengths. What lies beyond is an outlier. */
export function boxOf(values: readonly number[]): Record<'low' | 'q1' | 'median' | 'q3' | 'high', number> {
  const sorted = values.toSorted((a, b) => a - b);
  const [q1, median, q3] = [
    quantileSorted(sorted, 0.25),
    quantileSorted(sorted, 0.5),
    quantileSorted(sorted, 0.75),
  ];
  const reach = WHISKER_REACH * (q3 - q1);
  const low = sorted.find((value) => value >= q1 - reach)!;
  const high = sorted.findLast((value) => value <= q3 + reach)!;
  return { low: Math.min(low, q1), q1, median, q3, high: Math.max(high, q3) };
}
