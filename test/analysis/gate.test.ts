import { expect, test } from 'vitest';
import { checkResultSet } from '../../src/analysis/gate.js';
import { probed, syntheticSet } from '../support/result-sets.js';

const check = (options, checkOptions?) => checkResultSet(syntheticSet(options), checkOptions);
const outcome = (options, checkOptions?) => check(options, checkOptions).outcome;
const SLOWER = { variants: { none: 1, static: 1.08 } };
const UNPINNED = { status: 'invalid', cause: 'placement', reason: 'ran on 0-1' };
const failing =
  (name, rounds, failure) =>
  ({ variant, round }) =>
    variant === name && round <= rounds ? failure : {};

test('identical variants pass, and the pass says what could be hiding', () => {
  const { outcome, checks } = check({});
  expect(outcome).toBe('pass');
  expect(checks.find(({ kind }) => kind === 'comparison').message).toMatch(/up to 0\.\d% could be hiding/);
});

test('a slower candidate is a regression that carries its owners, unless the threshold allows it', () => {
  expect(check(SLOWER).checks).toContainEqual(
    expect.objectContaining({ status: 'regression', owners: ['alice'] }),
  );
  expect(outcome(SLOWER)).toBe('regression');
  expect(outcome({ ...SLOWER, run: { gate: { threshold: 0.1 } } })).toBe('pass');
  expect(outcome({ ...SLOWER, run: { gate: { threshold: 0.1 } } }, { threshold: 0.05 })).toBe('regression');
});

test('an inconclusive comparison fails only a strict check', () => {
  expect(outcome({ noise: 0.1 })).toBe('pass');
  expect(outcome({ noise: 0.1 }, { strict: true })).toBe('inconclusive');
});

test.each([
  ['the run is incomplete', { run: { status: 'incomplete' } }],
  ['the run is still going', { run: { status: 'running' } }],
  ['there are no trials', { trial: () => null }],
  ['there are no workloads', { workloads: [] }],
  [
    'a workload is missing',
    { workloads: ['a', 'b'], trial: ({ workload }) => (workload === 'b' ? null : {}) },
  ],
  ['there are five pairs', { rounds: 5 }],
  ['six pairs are spread over two comparisons', { rounds: 6, workloads: ['a', 'b'] }],
  ['most trials failed', { rounds: 30, trial: failing('static', 20, { status: 'failed' }) }],
  ['the candidate is always rejected', { trial: failing('static', 10, { status: 'rejected' }) }],
  ['there is one variant and no limit', { variants: { none: 1 } }],
  ['a gated metric was never read', { run: { gate: { metrics: [{ metric: 'cpu_s' }] } } }],
  ['a limited metric was never read', { run: { gate: { limits: [{ metric: 'cpu_s', max: 1 }] } } }],
  ['a rule matches nothing', { run: { gate: { limits: [{ metric: 'time_s', workload: 'typo', max: 9 }] } } }],
])('nothing passes when %s', (_, options) => {
  expect(outcome(options)).toBe('incomplete');
});

test('a candidate that keeps failing the placement proof is a regression', () => {
  expect(outcome({ trial: failing('static', 10, UNPINNED) })).toBe('regression');
  expect(outcome({ rounds: 30, trial: failing('static', 8, UNPINNED) })).toBe('regression');
});

test('a placement failure is no regression when it is a one-off, in the baseline, or in both', () => {
  expect(outcome({ trial: failing('static', 1, UNPINNED) })).toBe('pass');
  expect(outcome({ trial: failing('none', 10, UNPINNED) })).toBe('incomplete');
  expect(outcome({ trial: () => UNPINNED })).toBe('incomplete');
});

test('unpaired data gates only on request', () => {
  expect(outcome({ ...SLOWER, paired: false })).toBe('incomplete');
  expect(outcome({ ...SLOWER, paired: false }, { allowUnpaired: true })).toBe('regression');
  expect(outcome({ paired: false }, { allowUnpaired: true })).toBe('pass');
  expect(outcome({ paired: false, rounds: 3 }, { allowUnpaired: true })).toBe('incomplete');
});

test('a secondary metric gates only when the job names it, and only where it exists', () => {
  const gated = (rule) =>
    outcome({
      scenarios: ['alone', 'aggressor'],
      trial: probed,
      run: { gate: { metrics: rule ? [rule] : [] } },
    });
  expect(gated(undefined)).toBe('pass');
  expect(gated({ metric: 'neighbour_work_per_s' })).toBe('regression');
  expect(gated({ metric: 'neighbour_work_per_s', threshold: 0.5 })).toBe('pass');
  expect(gated({ metric: 'neighbour_work_per_s', absolute: 400 })).toBe('regression');
  expect(gated({ metric: 'neighbour_work_per_s', absolute: 600 })).toBe('pass');
});

test('the narrowest rule sets the threshold', () => {
  const metrics = [
    { metric: 'time_s', workload: 'b', threshold: 0.2 },
    { metric: 'time_s', threshold: 0.05 },
  ];
  const { checks } = check({ ...SLOWER, workloads: ['a', 'b'], run: { gate: { metrics } } });
  expect(checks.filter(({ kind }) => kind === 'comparison').map(({ status }) => status)).toEqual([
    'regression',
    'pass',
  ]);
});

test.each([
  [{ max: 5 }, 'pass'],
  [{ max: 0.5 }, 'regression'],
  [{ min: 2 }, 'regression'],
  [{ min: 0.5, max: 2 }, 'pass'],
])('a median of 1 s against the limit %o is a %s, with one variant alone', (range, expected) => {
  const run = { gate: { limits: [{ metric: 'time_s', ...range }] } };
  expect(outcome({ variants: { none: 1 }, run })).toBe(expected);
});

test('a lower bound cannot prove that a maximum was kept', () => {
  const run = { gate: { limits: [{ metric: 'time_s', max: 5 }] } };
  expect(outcome({ run, trial: () => ({ lowerBounds: ['time_s'] }) }, { strict: true })).toBe('inconclusive');
});
