import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scheduleRounds } from '../../src/plan/schedule.js';

const numbers = (count) => Array.from({ length: count }, (_, index) => index);

test('each round runs everything once, and each variant takes each position equally often', () => {
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 7 }),
      fc.integer({ min: 1, max: 30 }),
      fc.nat(),
      (variants, rounds, seed) => {
        const schedule = scheduleRounds(numbers(variants), numbers(4), rounds, seed);
        expect(schedule.map(({ number }) => number - 1)).toEqual(numbers(rounds));
        for (const round of schedule)
          expect([new Set(round.variants).size, new Set(round.cases).size]).toEqual([variants, 4]);
        const counts = numbers(variants).flatMap((variant) =>
          numbers(variants).map((at) => schedule.filter((round) => round.variants[at] === variant).length),
        );
        expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(
          rounds % variants === 0 ? 0 : 1,
        );
      },
    ),
    { seed: 1, numRuns: 100 },
  );
});

test('over many seeds, every order of the variants is about as likely as any other', () => {
  const firstRounds = numbers(600).map((seed) => scheduleRounds(numbers(3), [0], 1, seed)[0].variants.join());
  const counts = [...new Set(firstRounds)].map(
    (order) => firstRounds.filter((each) => each === order).length,
  );
  expect(counts).toHaveLength(6);
  expect(Math.min(...counts)).toBeGreaterThan(70);
});

test('the seed alone decides the order', () => {
  const schedule = (seed) => scheduleRounds(numbers(2), numbers(3), 20, seed);
  expect(schedule(7)).toEqual(schedule(7));
  expect(schedule(7)).not.toEqual(schedule(8));
  expect(new Set(schedule(7).map(({ cases }) => cases.join())).size).toBeGreaterThan(1);
});
