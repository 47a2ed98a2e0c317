import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seededRandom } from '../../src/base/random.js';
import { findChanges } from '../../src/stats/change-points.js';
import { successiveNoise } from '../../src/stats/series-noise.js';
import { seededNormal } from '../support/result-sets.js';
import { sharedData } from '../support/shared-data.js';

const changes = (values, threshold = 0.02) =>
  findChanges(values, (before, after) => Math.abs(after - before) > threshold * Math.abs(before));
const indexes = (values, threshold = 0.02) => changes(values, threshold).steps.map(({ index }) => index);
const anyChange = (values) => Object.values(changes(values)).flat().length > 0;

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
  expect(histories.filter(anyChange).length).toBeLessThanOrEqual(6);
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

test.each([
  ['an exponential', (index) => 1.003 ** index, 0.01],
  ['a straight', (index) => 1 + 0.003 * index, 0.01],
  ['a falling', (index) => 2 - 0.01 * index, 0.02],
  ['a steep and noiseless', (index) => 1 + 0.05 * index, 0],
])('%s drift is one drift of the right size, and no step', (_, levelAt, noise) => {
  const { steps, drifts } = changes(noisy(90, levelAt, noise));
  expect(steps).toEqual([]);
  expect(drifts).toMatchObject([{ index: 0, lastIndex: 89 }]);
  expect(drifts[0].after / drifts[0].before / (levelAt(89) / levelAt(0))).toBeCloseTo(1, 1);
});

test('a drift that begins midway is found from about its start, with no step there', () => {
  for (let seed = 1; seed <= 20; seed++) {
    const { steps, drifts } = changes(noisy(90, (index) => 1 + 0.005 * Math.max(0, index - 45), 0.01, seed));
    expect([steps.length, drifts.length]).toEqual([0, 1]);
    expect(Math.abs(drifts[0].index - 45)).toBeLessThanOrEqual(8);
  }
});

test('a step on top of a drift is found, at its own size', () => {
  const { steps } = changes(noisy(90, (index) => 1.003 ** index * (index < 50 ? 1 : 1.1), 0.005));
  expect(steps).toMatchObject([{ index: 50 }]);
  expect(steps[0].after / steps[0].before).toBeCloseTo(1.1, 1.7);
});

test('a real staircase stays one, unless its steps matter only together', () => {
  const stairs = (factor, noise) => changes(noisy(60, (index) => factor ** Math.floor(index / 15), noise));
  expect(stairs(1.08, 0.01)).toMatchObject({
    steps: [{ index: 15 }, { index: 30 }, { index: 45 }],
    drifts: [],
  });
  expect(stairs(1.015, 0.001)).toMatchObject({ steps: [], drifts: [{ index: 15, lastIndex: 45 }] });
});

test('noise that remembers the night before seldom passes for a change', () => {
  const normal = seededNormal(11);
  let level = 0;
  const histories = Array.from({ length: 200 }, () =>
    Array.from({ length: 90 }, () => Math.exp((level = 0.7 * level + 0.02 * normal()))),
  );
  expect(histories.filter(anyChange).length).toBeLessThanOrEqual(25);
});

test('recorded noise has no change as a whole, and none when its runs are drawn at random', (context) => {
  const times = readFileSync(sharedData(context, 'noise.txt'), 'utf8').trim().split('\n').map(Number);
  expect(changes(times)).toEqual({ steps: [], drifts: [] });
  // The host really was slow for dozens of runs on end, which a short window cannot tell from a change.
  const windows = Array.from({ length: 65 }, (_, at) => times.slice(10 * at, 10 * at + 60));
  expect(windows.filter(anyChange).length).toBeLessThanOrEqual(38);
  const random = seededRandom(3);
  const histories = Array.from({ length: 300 }, () =>
    Array.from({ length: 60 }, () => times[Math.floor(random() * times.length)]),
  );
  expect(histories.filter(anyChange).length).toBeLessThanOrEqual(3);
});

test('any values give finite changes, in order and inside the series', () => {
  const values = fc.array(fc.oneof(fc.integer({ min: -3, max: 3 }), fc.constantFrom(1e-9, 1e12)), {
    maxLength: 8,
  });
  fc.assert(
    fc.property(values, fc.integer({ min: 1, max: 9 }), (levels, repeats) => {
      const series = levels.flatMap((level) => Array(repeats).fill(level));
      for (const found of Object.values(changes(series))) {
        expect(found.map(({ index }) => index)).toEqual(
          found.map(({ index }) => index).sort((a, b) => a - b),
        );
        for (const { index, before, after } of found)
          expect(index < series.length && Number.isFinite(before - after)).toBe(true);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
