import type { RankTest } from './ranks.js';

/** Every sum rows[i] + columns[j] of two sorted lists; with `triangle`, only those with j >= i. */
interface PairSums {
  rows: Float64Array;
  columns: Float64Array;
  triangle: boolean;
}

/** The median of the sums, and the interval that leaves `rejections - 1` of them outside each end. */
export function hodgesLehmann(sums: PairSums, rejections: number): Pick<RankTest, 'shift' | 'interval'> {
  const { length } = sums.rows;
  const count = sums.triangle ? (length * (length + 1)) / 2 : length * sums.columns.length;
  const lowMiddle = nthSmallest(sums, Math.ceil(count / 2));
  return {
    shift: count % 2 === 1 ? lowMiddle : (lowMiddle + nthSmallest(sums, count / 2 + 1)) / 2,
    interval:
      rejections > 0 ? [nthSmallest(sums, rejections), nthSmallest(sums, count + 1 - rejections)] : null,
  };
}

/** Bisects on the value without listing the sums, of which 50,000 pairs have over a billion. */
function nthSmallest({ rows, columns, triangle }: PairSums, rank: number): number {
  let low = rows[0]! + columns[0]!;
  let high = rows.at(-1)! + columns.at(-1)!;
  while (low < high) {
    const middle = low / 2 + high / 2;
    const pivot = middle < high ? middle : low;
    let atOrBelow = 0;
    let nearestBelow = low;
    let nearestAbove = high;
    for (let i = 0, j = columns.length - 1; i < rows.length; i++) {
      const row = rows[i]!;
      while (j >= 0 && row + columns[j]! > pivot) j--;
      if (j >= 0) nearestBelow = Math.max(nearestBelow, row + columns[j]!);
      if (j + 1 < columns.length) nearestAbove = Math.min(nearestAbove, row + columns[j + 1]!);
      atOrBelow += triangle ? Math.max(0, j + 1 - i) : j + 1;
    }
    if (atOrBelow === rank) return nearestBelow;
    if (atOrBelow > rank) high = nearestBelow;
    else low = nearestAbove;
  }
  return low;
}
