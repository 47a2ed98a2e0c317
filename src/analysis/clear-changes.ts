import { discoveryCutoff } from '../stats/multiple-tests.js';
import { hasChanged, type Comparison } from './comparison.js';

/**
 * Those of a table's comparisons that may be marked as changed. The verdict of one that does not gate is not
 * corrected for their number, so a table of many would nearly always show a change between identical variants.
 */
export function clearChanges(table: readonly Comparison[]): Set<Comparison> {
  const tested = table.filter((row) => !row.gating && row.p !== null && !isConstant(row));
  const cutoff = discoveryCutoff(tested.map(({ p }) => p!));
  return new Set(table.filter((row) => hasChanged(row) && (row.gating || row.p! <= cutoff)));
}

/** Such as throttling where there is no quota. It cannot raise a false alarm, so it need not be paid for. */
function isConstant({ p, interval }: Comparison): boolean {
  return p === 1 && interval?.[0] === 0 && interval[1] === 0;
}
