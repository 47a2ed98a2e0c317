import type { ResultSet } from '../result/format.js';
import { ALPHA } from '../stats/ranks.js';
import { compareVariants } from './compare.js';
import { hasChanged } from './verdict.js';
import type { CaseId } from './summary.js';

/** Those of the open cases that an early look after this round closes. */
export function settledAtLook<Id extends CaseId>(set: ResultSet, open: readonly Id[], round: number): Id[] {
  const budget = set.run.budget!;
  const settled = [
    ...budget.settled,
    ...open.map(({ workload, scenario }) => ({ workload, scenario, round })),
  ];
  const { comparisons, sweeps } = compareVariants({
    ...set,
    run: { ...set.run, budget: { ...budget, settled } },
  });
  const gating = comparisons.filter((row) => row.gating);
  // Holm's correction is never stricter than this, so the verdict stands whatever the other cases go on to show.
  const isFinal = (row: (typeof gating)[number]): boolean =>
    row.n === 0 ||
    row.withheld ||
    row.verdict === 'same' ||
    (hasChanged(row) && row.p! * gating.length < ALPHA);
  return open.filter(({ workload, scenario }) => {
    const isOwn = (other: CaseId): boolean => other.workload === workload && other.scenario === scenario;
    const points = sweeps.filter(isOwn).flatMap((sweep) => sweep.points);
    return gating.filter(isOwn).every(isFinal) && points.every(({ standing }) => standing !== 'inconclusive');
  });
}
