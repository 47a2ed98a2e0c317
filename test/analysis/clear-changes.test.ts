import { expect, test } from 'vitest';
import { clearChanges } from '../../src/analysis/clear-changes.js';
import { compareVariants } from '../../src/analysis/compare.js';
import { hasChanged } from '../../src/analysis/comparison.js';
import { probed, syntheticSet } from '../support/result-sets.js';

const factorsOf = (options) =>
  compareVariants(
    syntheticSet({ workloads: ['a', 'b', 'c', 'd'], trial: probed, ...options }),
  ).explanations.flatMap(({ factors }) => factors);

test('identical variants seldom get a mark, though most of their tables hold a p below 0.05', () => {
  const tables = Array.from({ length: 300 }, (_, seed) =>
    factorsOf({ variants: { none: 1, again: 1 }, noise: 0.1, seed }),
  );
  expect(tables.filter((table) => table.some(hasChanged)).length).toBeGreaterThan(120);
  expect(tables.filter((table) => clearChanges(table).size > 0).length).toBeLessThanOrEqual(15);
}, 30_000);

test('real changes are marked in eight rounds, too few for Holm’s correction of so many', () => {
  const changed = [...clearChanges(factorsOf({ variants: { none: 1, static: 0.6 }, rounds: 8 }))];
  expect(changed.filter(({ metric }) => metric === 'neighbour_work_per_s')).toHaveLength(4);
});
