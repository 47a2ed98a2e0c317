import { expect, test } from 'vitest';
import { compareVariants } from '../../src/analysis/compare.js';
import { syntheticSet } from '../support/result-sets.js';

/** The second variant's containerd holds a tenth more in every round. */
function memoryOf(fields, options = {}) {
  const set = syntheticSet({
    trial: ({ variant }, normal) => ({
      ...fields,
      metrics: { runtime_memory_bytes: (variant === 'static' ? 2.2e7 : 2e7) + 1e4 * normal() },
    }),
  });
  const { comparisons, notices } = compareVariants(set, options);
  return { ...comparisons.find(({ metric }) => metric === 'runtime_memory_bytes'), notices };
}

test("a resident daemon's memory is one sample, however many rounds read it", () => {
  expect(memoryOf({})).toMatchObject({ n: 10, clearChange: 'worse' });
  const resident = { residentNode: 0, interleave: 'trials' };
  expect(memoryOf(resident)).toMatchObject({ n: 1, clearChange: null, verdict: 'inconclusive' });
  const { notices } = memoryOf(resident, { metrics: ['runtime_memory_bytes'] });
  expect(notices.map(({ code }) => code)).toContain('one-sample');
});
