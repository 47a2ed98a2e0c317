import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findFirstBad } from '../../src/run/bisect-search.js';

async function search(count, judge, reach = Infinity) {
  const steps = [];
  const result = await findFirstBad({
    items: [...Array(count).keys()],
    canCompare: (good, tested) => tested - good <= reach,
    judge: async (good, tested) => (steps.push([good, tested]), judge(good, tested)),
  });
  return { ...result, steps };
}

const badFrom =
  (first, unknown = []) =>
  (_, tested) =>
    unknown.includes(tested) ? 'unknown' : tested >= first ? 'bad' : 'good';

test('it finds the first bad item of 65 in seven steps, wherever it is', async () => {
  for (let first = 1; first < 65; first++) {
    const result = await search(65, badFrom(first));
    expect(result).toMatchObject({ outcome: 'found', suspects: [first], lastGood: first - 1 });
    expect(result.steps.length).toBeLessThanOrEqual(7);
  }
});

test('one step is enough when the last item is good', async () => {
  expect(await search(9, badFrom(99))).toMatchObject({ outcome: 'none', lastGood: 8, steps: [[0, 8]] });
});

test('small steps that add up are caught, since the reference stays', async () => {
  const result = await search(9, (good, tested) => (tested - good >= 5 ? 'bad' : 'good'));
  expect(result.suspects).toEqual([5]);
});

test('the reference moves up only when the next item is out of its reach', async () => {
  const { steps, suspects } = await search(7, badFrom(5), 3);
  expect(suspects).toEqual([5]);
  expect(steps).toEqual([
    [0, 3],
    [3, 6],
    [3, 4],
    [3, 5],
  ]);
});

test('an item that cannot be judged stays a suspect', async () => {
  expect(await search(6, badFrom(3, [2]))).toMatchObject({ outcome: 'ambiguous', suspects: [2, 3] });
  expect(await search(6, badFrom(99, [5]))).toMatchObject({ outcome: 'unknown', suspects: [5] });
});

test('it never clears the first bad item, compares out of reach, or judges an item twice', async () => {
  const place = fc.integer({ min: 1, max: 11 });
  await fc.assert(
    fc.asyncProperty(
      place,
      fc.array(place),
      fc.integer({ min: 1, max: 12 }),
      async (first, unknown, reach) => {
        const { suspects, steps } = await search(12, badFrom(first, unknown), reach);
        expect(suspects).toContain(first);
        expect(steps.filter(([good, tested]) => good >= first || tested - good > reach)).toEqual([]);
        expect(new Set(steps.map(([, tested]) => tested)).size).toBe(steps.length);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
