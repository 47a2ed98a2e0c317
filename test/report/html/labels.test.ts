import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shortenApart } from '../../../src/report/html/charts/labels.js';

test('names that differ only in the middle show that part', () => {
  const names = ['1.33', '1.34'].map((version) => `patched-kubelet-${version}-with-static-policy`);
  expect(shortenApart([...names, 'none'], 18)).toEqual(['…1.33-with-static…', '…1.34-with-static…', 'none']);
});

test('different names stay different, and fit', () => {
  const name = fc
    .array(fc.constantFrom('a'.repeat(12), 'b', 'c'), { minLength: 1, maxLength: 6 })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.array(name, { maxLength: 12 }), (names) => {
      const shown = shortenApart(names, 18);
      expect(new Set(shown).size).toBe(new Set(names).size);
      expect(shown.filter(({ length }) => length > 18)).toEqual([]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
