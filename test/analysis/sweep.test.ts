import { expect, test } from 'vitest';
import { compareVariants } from '../../src/analysis/compare.js';
import { medianInterval } from '../../src/stats/median-interval.js';
import { sweepSet } from '../support/result-sets.js';

const analyse = (variants, options = {}) => compareVariants(sweepSet(variants, options));
const standings = ({ sweeps }) => sweeps.map(({ points }) => points.map(({ standing }) => standing));
const CURVE = { '100ms': 2, '50ms': 1.4, '25ms': 1.01, '10ms': 1 };

test('the answer names the best value, those that cannot be told from it, and what the worst costs', () => {
  const analysis = analyse(CURVE);
  expect(analysis.sweeps[0].points.map(({ label }) => label)).toEqual(Object.keys(CURVE));
  expect(analysis.answer).toMatch(
    /best kubelet\.cpuCFSQuotaPeriod is (10|25)ms, .* (10|25)ms cannot be told from it\. 100ms and 50ms are worse, 100ms the most: \+(9|10)\d/,
  );
});

test('among equal values, picking the best after the fact makes another look worse in under one run in twenty', () => {
  const equal = Object.fromEntries(['a', 'b', 'c', 'd', 'e', 'f'].map((name) => [name, 1]));
  const sweeps = Array.from(
    { length: 200 },
    (_, seed) => analyse(equal, { seed, noise: 0.1, rounds: 12 }).sweeps[0],
  );
  const count = (isFalse) => sweeps.filter(({ points }) => points.some(isFalse)).length;
  expect(count(({ interval }) => interval?.[0] > 0)).toBeGreaterThan(50);
  expect(count(({ standing }) => standing === 'worse')).toBeLessThanOrEqual(10);
});

test('the best is the highest where higher is better', () => {
  const set = sweepSet(CURVE);
  set.run.workloads[0].metrics.time_s = { unit: 'ops/s', better: 'higher' };
  expect(standings(compareVariants(set))).toEqual([['best', 'worse', 'worse', 'worse']]);
});

test('drift that dwarfs the differences cancels within rounds', () => {
  const trial = ({ round, metrics }) => ({ metrics: { time_s: metrics.time_s * round } });
  expect(standings(analyse({ a: 1.1, b: 1, c: 1.005 }, { trial, noise: 0.002 }))).toEqual([
    ['worse', 'best', 'same'],
  ]);
});

test('a value that mostly fails cannot be the best', () => {
  const trial = ({ variant, round }) => (variant === 'c' && round > 2 ? { status: 'failed' } : undefined);
  const analysis = analyse({ a: 2, b: 1, c: 0.1 }, { trial });
  expect(standings(analysis)).toEqual([['worse', 'best', 'no data']]);
  expect(analysis.answer).toContain('c has too few valid trials.');
  expect(
    analyse({ a: 2, b: 1 }, { trial: ({ variant }) => (variant === 'a' ? null : undefined) }).answer,
  ).toContain('no two values');
});

test('too few rounds name no best value', () => {
  expect(analyse(CURVE, { rounds: 4 }).answer).toContain('no kubelet.cpuCFSQuotaPeriod is clearly best');
});

test('each base has its own best, and the bases are compared at the first value', () => {
  const analysis = analyse({ 'none/100ms': 2, 'none/10ms': 1, 'static/100ms': 3, 'static/10ms': 4 });
  expect(analysis.sweeps.map(({ base, best }) => [base, best])).toEqual([
    ['none', 'none/10ms'],
    ['static', 'static/100ms'],
  ]);
  expect(analysis.answer).toContain('worse under static/100ms than under none/100ms');
});

// From the binomial distribution with p = 1/2: P(X ≤ 1 of 10) = 1.1%, P(X ≤ 39 of 100) = 1.8%, P(X ≤ 40) = 2.8%.
test.for([
  [5, null],
  [6, [1, 6]],
  [10, [2, 9]],
  [100, [40, 61]],
  [2000, [956, 1045]],
])("the median's interval of 1 to %i", ([length, interval]) => {
  expect(medianInterval(Array.from({ length }, (_, index) => index + 1))).toEqual(interval);
});
