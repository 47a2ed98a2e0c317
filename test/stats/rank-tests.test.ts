import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { median } from 'simple-statistics';
import { expect, test } from 'vitest';
import { discoveryCutoff, holm } from '../../src/stats/multiple-tests.js';
import { mannWhitneyTest } from '../../src/stats/mann-whitney.js';
import { defaultRounds, minimumRounds, roundsForPower } from '../../src/stats/rounds.js';
import { testShift } from '../../src/stats/shift.js';
import { signedRankTest } from '../../src/stats/signed-rank.js';
import { sharedData } from '../support/shared-data.js';

const reference = JSON.parse(readFileSync(new URL('scipy-reference.json', import.meta.url), 'utf8'));
const sample = fc.array(fc.integer({ min: -6, max: 6 }), { minLength: 1, maxLength: 20 });
const seeded = { seed: 1, numRuns: 200 };

function scipyAnswer({ p, shift, interval }) {
  const close = (value) => expect.closeTo(value, 9);
  const answer = { p: expect.closeTo(p, 6), shift: close(shift) };
  return interval === undefined ? answer : { ...answer, interval: interval && interval.map(close) };
}

test.each(reference.paired)('the signed-rank test agrees with SciPy: $name', (expected) => {
  expect(signedRankTest(expected.differences)).toMatchObject(scipyAnswer(expected));
});

test.each(reference.unpaired)('the Mann-Whitney test agrees with SciPy: $name', (expected) => {
  expect(mannWhitneyTest(expected.baseline, expected.candidate)).toMatchObject(scipyAnswer(expected));
});

test("the Mann-Whitney test gives benchstat's p in all 74 of its cases", (context) => {
  const cases = JSON.parse(readFileSync(sharedData(context, 'benchstat/cases.json'), 'utf8'));
  expect(cases).toHaveLength(74);
  for (const each of cases) {
    const { p } = mannWhitneyTest(each.old, each.new);
    expect(p.toFixed(3), each.name).toBe(each.benchstat_printed.p);
    expect(p, each.name).toBeCloseTo(each.computed.p_benchstat_rule, 12);
  }
});

test('swapping tied samples of unequal size keeps p, and the shift is the median of all differences', () => {
  fc.assert(
    fc.property(sample, sample, (a, b) => {
      const { p, shift } = mannWhitneyTest(a, b);
      expect(mannWhitneyTest(b, a).p).toBeCloseTo(p, 12);
      expect(shift).toBeCloseTo(median(b.flatMap((y) => a.map((x) => y - x))), 12);
    }),
    seeded,
  );
});

test('the paired shift is the median of the Walsh averages, and p is never below its floor', () => {
  fc.assert(
    fc.property(sample, (differences) => {
      const walsh = differences.flatMap((a, index) => differences.slice(index).map((b) => (a + b) / 2));
      const { p, shift, smallestP } = signedRankTest(differences);
      expect(shift).toBeCloseTo(median(walsh), 12);
      expect(p).toBeGreaterThanOrEqual(smallestP);
    }),
    seeded,
  );
});

test('equal values give a p of 1 at any size', () => {
  for (const values of [Array(8).fill(0), Array(80).fill(0)]) {
    expect(signedRankTest(values)).toMatchObject({ p: 1, shift: 0, interval: [0, 0] });
    expect(mannWhitneyTest(values, values).p).toBe(1);
  }
});

test('differences that are equal in decimal are ranked as ties', () => {
  const baseline = [0.1, 0.2, 0.7, 0.4, 0.8, 0.3];
  const candidate = [0.2, 0.3, 0.6, 0.5, 0.7, 0.6];
  expect(testShift({ baseline, candidate, paired: true }).p).toBe(signedRankTest([1, 1, -1, 1, -1, 3]).p);
});

test("Holm's adjustment steps down, never decreases, stops at 1 and keeps the order", () => {
  expect(holm([0.04, 0.01, 0.03, 0.005])).toEqual([0.06, 0.03, 0.06, 0.02]);
  expect(holm([0.7, 0.6])).toEqual([1, 1]);
});

test("Benjamini and Hochberg's procedure steps up past a p that fails on its own", () => {
  expect(discoveryCutoff([0.03, 0.9, 0.02, 0.035])).toBe(0.035);
  expect(discoveryCutoff([0.03, 0.9])).toBe(0);
});

test('more comparisons need more rounds', () => {
  expect([0, 1, 2, 4, 8, 14].map((count) => minimumRounds(count))).toEqual([6, 6, 7, 8, 9, 10]);
  expect([1, 4, 8, 14].map(defaultRounds)).toEqual([10, 10, 11, 12]);
  expect(minimumRounds(1, false)).toBe(4);
});

test('a shift of half a standard deviation needs the textbook 35 or 36 pairs', () => {
  expect([35, 36]).toContain(roundsForPower(1, 0.5, 1));
  expect(roundsForPower(1, 0.5, 10)).toBeGreaterThan(50);
});
