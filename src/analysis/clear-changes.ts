import { discoveryCutoff } from '../stats/multiple-tests.js';
import type { Comparison } from './comparison.js';

/**
 * Sets `clearChange`, once for a whole analysis, so that every table and sentence agrees. The verdict of a comparison
 * that does not gate is not corrected for their number, so among many, one would nearly always show a change between
 * identical variants. The correction would also hide a lone change of any size, since a rank test's p has a floor,
 * so those in `exempt` pass without it: sides that lie far apart, and the causes of a verdict.
 */
export function markClearChanges(comparisons: readonly Comparison[], exempt: ReadonlySet<Comparison>): void {
  const tested = comparisons.filter((row) => !row.gating && row.p !== null && !isConstant(row));
  const cutoff = discoveryCutoff(tested.map(({ p }) => p!));
  for (const row of comparisons) {
    const { gating, verdict, p, change, threshold } = row;
    if ((verdict === 'better' || verdict === 'worse') && (gating || p! <= cutoff)) row.clearChange = verdict;
    else if (!gating && exempt.has(row) && Math.abs(change!) > threshold)
      row.clearChange = change! < 0 === (row.better === 'lower') ? 'better' : 'worse';
  }
}

/** Such as throttling where there is no quota. It cannot raise a false alarm, so it need not be paid for. */
function isConstant({ p, interval }: Comparison): boolean {
  return p === 1 && interval?.[0] === 0 && interval[1] === 0;
}

/** Alike for a halving and a doubling. A change in the metric's own unit has none. */
export function sizeOfChange({ scale, change }: Comparison): number {
  return scale === 'relative' ? Math.abs(Math.log1p(change!)) : 0;
}

/** Orders by verdict, and clear changes by their size, so that a list cut short keeps the largest regression. */
export function notability(row: Comparison): number {
  const { verdict, clearChange } = row;
  const size = clearChange ? sizeOfChange(row) : 0;
  return { worse: 3, better: 2, inconclusive: 1, same: 0 }[clearChange ?? verdict] + size / (1 + size);
}

export function mostNotableFirst(comparisons: readonly Comparison[]): Comparison[] {
  return comparisons.toSorted((a, b) => notability(b) - notability(a));
}
