import { expect, test } from 'vitest';
import { checkHistory } from '../../../src/analysis/history/check-history.js';
import { mapValues } from '../../../src/base/record.js';
import { STANDARD_METRICS } from '../../../src/result/standard-metrics.js';
import { syntheticHistory } from '../../support/histories.js';
import { MACHINE, seededNormal, syntheticSet } from '../../support/result-sets.js';

const nights = (length, levelAt, noise = 0.01, seed = 1) => {
  const normal = seededNormal(seed);
  return syntheticHistory(length, (night) => ({
    variants: { none: levelAt(night) * Math.exp(noise * normal()) },
    rounds: 1,
    noise: 0,
  }));
};
const lastNight = (options) => checkHistory(syntheticHistory(12, (night) => (night === 11 ? options : {})));

test.each([0, 0.01, 0.02])(
  '+1%% a night for 20 nights fails the pinned baseline, with noise of %d',
  (noise) => {
    const { outcome, tests } = checkHistory(nights(21, (night) => 1.01 ** night, noise));
    expect(outcome).toBe('regression');
    expect(tests.find(({ against }) => against === 'pinned').regression).toBe(true);
  },
);

test('losing a recent gain fails the rolling baseline alone', () => {
  const { tests } = checkHistory(nights(30, (night) => (night < 10 || night === 29 ? 1 : 0.8)));
  expect(tests.map(({ against, regression }) => [against, regression])).toEqual([
    ['rolling', true],
    ['pinned', false],
  ]);
});

test('flat noise raises an alarm on about one night in a hundred', () => {
  const outcomes = Array.from(
    { length: 400 },
    (_, seed) => checkHistory(nights(6 + (seed % 30), () => 1, 0.05, seed)).outcome,
  );
  expect(outcomes).not.toContain('incomplete');
  expect(outcomes.filter((outcome) => outcome === 'regression').length).toBeLessThanOrEqual(8);
});

test('slow nights that keep coming widen the limit, and a single broken one does not', () => {
  const outcome = (isSlow) =>
    checkHistory(nights(41, (night) => (night === 40 || isSlow(night) ? 1.2 : 1), 0.005)).outcome;
  expect([outcome((night) => night % 9 === 5), outcome((night) => night === 32)]).toEqual([
    'pass',
    'regression',
  ]);
});

test('the same 8% fails a quiet history and passes a noisy one', () => {
  const outcome = (swing) =>
    checkHistory(nights(21, (night) => (night === 20 ? 1.08 : 1 + swing * Math.sin(night * 2)), 0)).outcome;
  expect([outcome(0.005), outcome(0.1)]).toEqual(['regression', 'pass']);
});

test('a fall is the regression of a metric that is better high', () => {
  const workloads = [
    { ...syntheticSet().run.workloads[0], metrics: { time_s: { unit: '', better: 'higher' } } },
  ];
  const outcome = (last) =>
    checkHistory(
      syntheticHistory(12, (night) => ({ variants: { none: night < 11 ? 1 : last }, run: { workloads } })),
    ).outcome;
  expect([outcome(0.8), outcome(1.2)]).toEqual(['regression', 'pass']);
});

test('moving the baseline accepts a change', () => {
  const history = nights(20, (night) => (night < 17 ? 1 : 1.3));
  expect(checkHistory(history).outcome).toBe('regression');
  expect(checkHistory(history, { baseline: 'results/night-17/' }).outcome).toBe('pass');
  expect(() => checkHistory(history, { baseline: 'night-20' })).toThrow('No run is named');
});

test.each([
  [
    'another CPU',
    { run: { fingerprint: { machine: { ...MACHINE, cpuModel: 'Other' } } } },
    /incomparable.*CPU model/,
  ],
  ['an interrupted run', { run: { status: 'incomplete' } }, /is incomplete/],
  ['a dropped workload', { workloads: ['npb-is'] }, /lacks npb-cg/],
  [
    'mostly invalid trials',
    { trial: ({ round }) => (round > 2 ? { status: 'invalid' } : undefined) },
    /too few valid/,
  ],
  ['no trials', { trial: () => null }, /no gating metric/],
  ['no Kubernetes', { run: { provider: 'process' } }, /no Kubernetes.*0 comparable/],
])('%s never passes', (_, options, problem) => {
  expect(lastNight({}).outcome).toBe('pass');
  expect(lastNight(options)).toMatchObject({
    outcome: 'incomplete',
    problems: expect.arrayContaining([expect.stringMatching(problem)]),
  });
});

test('a change can be accepted on its first night, and the next nights are held to it', () => {
  const check = (length, last = 1.3) =>
    checkHistory(
      nights(length, (night) => (night < 12 ? 1 : night === length - 1 ? last : 1.3)),
      { baseline: 'night-12' },
    );
  expect(check(13)).toMatchObject({
    outcome: 'pass',
    tests: [],
    untested: [{ reason: 'accepted', message: expect.stringMatching(/accepted at \+[23]\d/) }],
  });
  expect([check(14).outcome, check(14, 1.6).outcome]).toEqual(['pass', 'regression']);
});

test('accepting tonight accepts a dropped workload, but not a broken run', () => {
  const outcome = (options) =>
    checkHistory(
      syntheticHistory(12, (night) => (night === 11 ? options : { workloads: ['npb-cg', 'old'] })),
      { baseline: 'night-11' },
    ).outcome;
  expect([outcome({}), outcome({ run: { status: 'incomplete' } })]).toEqual(['pass', 'incomplete']);
});

test('a new series is named while it builds a baseline, and gates once it has one', () => {
  const check = (length) =>
    checkHistory(
      syntheticHistory(length, (night) => ({
        variants: { none: 1, ...(night >= 10 && { added: night === length - 1 ? 2 : 1 }) },
      })),
    );
  expect(check(15)).toMatchObject({
    outcome: 'pass',
    untested: [{ series: 'npb-cg/aggressor added time_s', reason: 'new' }, { reason: 'new' }],
  });
  expect(check(16)).toMatchObject({ outcome: 'regression', untested: [] });
});

test('allowNew passes a first night, but neither a fall back to processes nor work that changes for ever', () => {
  const outcome = (length, night) =>
    checkHistory(syntheticHistory(length, night), { allowNew: true }).outcome;
  const restless = (night) => ({
    run: { workloads: [{ ...syntheticSet().run.workloads[0], digest: `${night}` }] },
  });
  expect([outcome(1, () => ({})), outcome(20, restless), outcome(21, restless)]).toEqual([
    'pass',
    'pass',
    'incomplete',
  ]);
  expect(outcome(8, (night) => (night === 7 ? { run: { provider: 'process' } } : {}))).toBe('incomplete');
});

test('a vanished series fails one night, and stays marked as stopped', () => {
  const history = (length) =>
    syntheticHistory(length, (night) => ({ workloads: night < 8 ? ['a', 'b'] : ['a'] }));
  expect([checkHistory(history(9)).outcome, checkHistory(history(10)).outcome]).toEqual([
    'incomplete',
    'pass',
  ]);
  expect(
    history(10)
      .series.filter(({ stopped }) => stopped)
      .map(({ workload }) => workload),
  ).toEqual(['b', 'b', 'b']);
});

function timedNights(primary, timesAt, seed = 1) {
  const normal = seededNormal(seed);
  const workloads = [{ name: 'npb-cg', scenarios: ['aggressor'], primary, metrics: STANDARD_METRICS }];
  return syntheticHistory(12, (night) => {
    const times = {
      wall_s: 1.5,
      cpu_s: 1.5,
      throttled_s: 0,
      runqueue_wait_s: 0.001,
      ...timesAt(night, normal),
    };
    const metrics = mapValues(times, (seconds: number) => seconds * Math.exp(0.002 * normal()));
    return { variants: { none: 1 }, rounds: 1, run: { workloads }, trial: () => ({ metrics }) };
  });
}

test.each([
  ['wall_s', 'is throttled and takes no longer', { cpu_s: 0.75, throttled_s: 0.75 }, 'incomplete'],
  ['wall_s', 'waits and takes no longer', { cpu_s: 0.75, runqueue_wait_s: 0.75 }, 'incomplete'],
  ['cpu_s', 'waits and takes no longer', { cpu_s: 1.35, runqueue_wait_s: 0.15 }, 'incomplete'],
  [
    'wall_s',
    'spins less, waits and takes longer',
    { wall_s: 2, cpu_s: 0.75, runqueue_wait_s: 0.75 },
    'regression',
  ],
  [
    'wall_s',
    'is throttled and ends a period late',
    { wall_s: 1.57, cpu_s: 0.16, throttled_s: 1.4 },
    'incomplete',
  ],
  ['cpu_s', 'needs less CPU', { cpu_s: 1.35 }, 'pass'],
  ['wall_s', 'waits and takes longer', { wall_s: 2.25, runqueue_wait_s: 0.75 }, 'regression'],
])('a program judged by %s that %s tonight', (primary, _, tonight, expected) => {
  const history = timedNights(primary, (night) => night === 11 && tonight);
  const { outcome, problems } = checkHistory(history);
  expect(outcome).toBe(expected);
  expect(problems.join().includes('a set time')).toBe(expected === 'incomplete');
  expect(checkHistory(history, { baseline: 'night-11' }).outcome).toBe('pass');
});

test('a starved program that gets its CPU back is no regression', () => {
  const history = timedNights('cpu_s', (night) => night < 11 && { cpu_s: 0.75, throttled_s: 0.75 });
  expect(checkHistory(history).outcome).toBe('incomplete');
});

test('work of a set size on a noisy host is not taken for a set time', () => {
  const noisy = (_night, normal) => {
    const [cpu_s, runqueue_wait_s] = [Math.exp(0.05 * normal()), 0.1 * Math.exp(0.5 * normal())];
    return { cpu_s, runqueue_wait_s, wall_s: cpu_s + runqueue_wait_s };
  };
  const problems = Array.from(
    { length: 200 },
    (_, seed) => checkHistory(timedNights('cpu_s', noisy, seed)).problems,
  );
  expect(problems.flat()).toEqual([]);
});
