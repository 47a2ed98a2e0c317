import { expect, test } from 'vitest';
import { compareVariants } from '../../src/analysis/compare.js';
import { hasChanged } from '../../src/analysis/verdict.js';
import { probed, serverSet, syntheticSet } from '../support/result-sets.js';

const factorsOf = (options) =>
  compareVariants(
    syntheticSet({ workloads: ['a', 'b', 'c', 'd'], trial: probed, ...options }),
  ).comparisons.filter(({ gating }) => !gating);
const clearChanges = (table) => table.filter(({ clearChange }) => clearChange);

test('identical variants seldom get a mark, though most of their tables hold a p below 0.05', () => {
  const tables = Array.from({ length: 300 }, (_, seed) =>
    factorsOf({ variants: { none: 1, again: 1 }, noise: 0.1, seed }),
  );
  expect(tables.filter((table) => table.some(hasChanged)).length).toBeGreaterThan(120);
  expect(tables.filter((table) => clearChanges(table).length > 0).length).toBeLessThanOrEqual(15);
}, 30_000);

test('real changes are marked in eight rounds, too few for Holm’s correction of so many', () => {
  const changed = clearChanges(factorsOf({ variants: { none: 1, static: 0.6 }, rounds: 8 }));
  expect(changed.filter(({ metric }) => metric === 'neighbour_work_per_s')).toHaveLength(4);
});

test('one metric that doubles is marked, although no p of six rounds survives the correction', () => {
  const trial = (each, normal) => {
    const factor = each.variant === 'again' && each.workload === 'c' ? 2 : 1;
    return {
      metrics: { ...probed(each, normal).metrics, peak_memory_bytes: factor * (1e8 + 1e6 * normal()) },
    };
  };
  expect(clearChanges(factorsOf({ variants: { none: 1, again: 1 }, rounds: 6, trial }))).toMatchObject([
    { workload: 'c', metric: 'peak_memory_bytes', clearChange: 'worse' },
  ]);
});

test('what an answer blames is marked, although six uneven rounds survive no correction', () => {
  const trial = ({ round, variant }, normal) => ({
    metrics: {
      ...(variant === 'limit'
        ? { p99_ms: 2 + round, throttled_s: 0.1 * round }
        : { p99_ms: 2, throttled_s: 0 }),
      wall_s: 5,
      ...Object.fromEntries(['cpu_s', 'steal_s', 'pod_start_s'].map((name) => [name, 1 + 0.1 * normal()])),
    },
  });
  const set = serverSet({ 'no-limit': [2, 0], limit: [8, 0.4] }, { rounds: 6, trial });
  const [{ sentence, factors }] = compareVariants(set).explanations;
  expect(sentence).toContain('throttled');
  expect(clearChanges(factors).map(({ metric }) => metric)).toEqual(['throttled_s']);
});
