import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { roundsForPower } from '../../src/stats/rounds.js';
import { testSpread } from '../../src/stats/shift.js';
import { seededNormal } from '../support/result-sets.js';
import { sharedData } from '../support/shared-data.js';
import { NOISES, replay, simulate } from '../support/simulations.js';

// 5% and three standard errors of 2,000 experiments.
const MOST_ALARMS = 0.065;

test.each(Object.keys(NOISES))('identical variants alarm about one time in twenty under %s noise', (name) => {
  const { alarms, spreadAlarms } = simulate(NOISES[name](1));
  expect(alarms).toBeLessThan(MOST_ALARMS);
  expect(alarms).toBeGreaterThan(0.03);
  expect(spreadAlarms).toBeLessThan(MOST_ALARMS);
});

test.each(Object.keys(NOISES))(
  'intervals cover a true change about 95 times in 100 under %s noise',
  (name) => {
    const { covered } = simulate(NOISES[name](2), { factor: 1.1 });
    expect(covered).toBeGreaterThan(1 - MOST_ALARMS);
    expect(covered).toBeLessThan(0.97);
  },
);

test("a real machine's noise raises no more alarms, and intervals still cover", (context) => {
  const times = readFileSync(sharedData(context, 'noise.txt'), 'utf8').trim().split('\n').map(Number);
  const { alarms, covered } = simulate(replay(times));
  expect(alarms).toBeLessThan(MOST_ALARMS);
  expect(covered).toBeGreaterThan(1 - MOST_ALARMS);
});

test('a change of centre alone is no change of spread, even to the last bit', () => {
  const baseline = [0.11, 0.23, 0.37, 0.41, 0.59, 0.61, 0.73, 0.89];
  expect(testSpread({ baseline, candidate: baseline.map((value) => value + 0.7), paired: true }).p).toBe(1);
});

test('the rounds said to be needed find a change of the threshold about four times in five', () => {
  const normal = seededNormal(3);
  const rounds = roundsForPower(2 * 0.02 ** 2, Math.log(1.02), 1);
  const { alarms } = simulate(() => Math.exp(0.02 * normal()), { experiments: 1000, rounds, factor: 1.02 });
  expect(alarms).toBeGreaterThan(0.76);
  expect(alarms).toBeLessThan(0.87);
});
