import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findLevelShifts } from '../../src/stats/change-points.js';
import { successiveNoise } from '../../src/stats/series-noise.js';
import { seededNormal } from '../support/result-sets.js';
import { sharedData } from '../support/shared-data.js';

const indexes = (values, threshold = 0.02) =>
  findLevelShifts(values, (before, after) => Math.abs(after - before) > threshold * Math.abs(before)).map(
    ({ index }) => index,
  );

function noisy(length, levelAt, noise, seed = 1) {
  const normal = seededNormal(seed);
  return Array.from({ length }, (_, index) => levelAt(index) * Math.exp(noise * normal()));
}

test("TigerBeetle's history changes at 15 and 71, and its outlier at 10 is no change", (context) => {
  const { series } = JSON.parse(readFileSync(sharedData(context, 'otava/tigerbeetle.json'), 'utf8'));
  expect(indexes(series)).toEqual(expect.arrayContaining([15, 71]));
  expect(indexes(series).filter((index) => index < 15)).toEqual([]);
  expect(indexes(series, 0.05)).toEqual([15, 71]);
});

test("Otava's small cases give the points that Otava expects", (context) => {
  const cases = JSON.parse(readFileSync(sharedData(context, 'otava/small-cases.json'), 'utf8'));
  for (const { series, min_magnitude, expected } of cases)
    expect(indexes(series, min_magnitude)).toEqual(expected);
});

test.each([
  ['log-normal', (normal) => Math.exp(0.05 * normal())],
  ['skewed', (normal) => 1 + 0.03 * normal() ** 2],
  ['spiky', (normal) => 1 + 0.02 * normal() + (normal() > 1.9 ? 0.5 : 0)],
  ['rounded', (normal) => Math.round(10 + 0.4 * normal())],
])('flat %s noise stays quiet', (_, draw) => {
  const normal = seededNormal(7);
  const histories = Array.from({ length: 300 }, (__, index) =>
    Array.from({ length: [12, 60, 200][index % 3] }, () => draw(normal)),
  );
  expect(histories.filter((values) => indexes(values).length > 0).length).toBeLessThanOrEqual(6);
});

test('a clear step is found at its first run, wherever it lies', () => {
  const step = fc.tuple(fc.integer({ min: 4, max: 56 }), fc.constantFrom(0.8, 1.15, 3), fc.nat());
  fc.assert(
    fc.property(step, ([at, factor, seed]) => {
      expect(indexes(noisy(60, (index) => (index < at ? 1 : factor), 0.005, seed))).toEqual([at]);
    }),
    { seed: 1 },
  );
});

test('a regression that was fixed within a week shows in a long history', () => {
  expect(indexes(noisy(1000, (index) => (index >= 600 && index < 605 ? 1.1 : 1), 0.01))).toEqual([600, 605]);
});

test('one or two odd runs are outliers, also at either end', () => {
  expect(indexes(noisy(40, (index) => ([0, 12, 20, 21, 39].includes(index) ? 2 : 1), 0.01))).toEqual([]);
});

test('values without noise, zeros and negative values are handled', () => {
  expect(indexes(Array(50).fill(0.1))).toEqual([]);
  expect(indexes([0, 0, 0, 0, 5, 5, 5, 5])).toEqual([4]);
  expect(indexes([-3, -3, -3, -1, -1, -1])).toEqual([3]);
  expect(indexes([1, 2])).toEqual([]);
});

test('a step under the threshold is left out', () => {
  const values = noisy(60, (index) => (index < 30 ? 1 : 1.015), 0.001);
  expect([indexes(values), indexes(values, 0.01)]).toEqual([[], [30]]);
});

test('the noise estimate ignores a trend and a step', () => {
  const values = noisy(500, (index) => 1.01 ** index * (index < 200 ? 1 : 2), 0.02).map(Math.log);
  expect(successiveNoise(values).sigma / 0.02).toBeCloseTo(1, 1);
});
