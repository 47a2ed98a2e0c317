import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { planLooks } from '../../src/stats/looks.js';
import { sharedData } from '../support/shared-data.js';
import { NOISES, replay, simulateBudget } from '../support/simulations.js';

test('the first look is the first that could call a change, and the rest spread over the budget', () => {
  expect(planLooks(1, 20)).toEqual([9, 12, 15, 20]);
  expect(planLooks(4, 1000)).toEqual([11, 34, 105, 324]);
});

test.each(Object.keys(NOISES))('over all looks, %s noise raises at most 5 alarms in 100', (name) => {
  const { alarms, covered } = simulateBudget(NOISES[name](1));
  expect(alarms).toBeLessThan(0.05);
  expect(covered).toBeGreaterThan(0.95);
});

test("so does a real machine's noise, which looks without the shares would not survive", (context) => {
  const times = readFileSync(sharedData(context, 'noise.txt'), 'utf8').trim().split('\n').map(Number);
  const { alarms, covered } = simulateBudget(replay(times));
  expect(alarms).toBeLessThan(0.05);
  expect(covered).toBeGreaterThan(0.95);
  expect(simulateBudget(replay(times), { shares: { early: 1, last: 1 } }).alarms).toBeGreaterThan(0.08);
});
