import { expect, test } from 'vitest';
import { compareVariants } from '../../src/analysis/compare.js';
import { probed, syntheticSet } from '../support/result-sets.js';

const analyse = (options, compareOptions?) => compareVariants(syntheticSet(options), compareOptions);
const primary = (options, compareOptions?) => analyse(options, compareOptions).comparisons[0];

test.each([
  [1.1, 'worse'],
  [0.9, 'better'],
  [1, 'same'],
  [1.01, 'same'],
])('a candidate that takes %f times as long is %s', (factor, verdict) => {
  expect(primary({ variants: { none: 1, static: factor } })).toMatchObject({
    workload: 'npb-cg',
    scenario: 'aggressor',
    metric: 'time_s',
    baseline: 'none',
    candidate: 'static',
    paired: true,
    n: 10,
    change: expect.closeTo(factor - 1, 1.8),
    verdict,
  });
});

test('more of a higher-is-better metric is better', () => {
  const set = syntheticSet({ variants: { none: 1, static: 1.5 } });
  set.run.workloads[0].metrics.time_s = { unit: 'Mop/s', better: 'higher' };
  expect(compareVariants(set).comparisons[0].verdict).toBe('better');
});

test('three rounds are inconclusive however large the change, and say how many would do', () => {
  expect(primary({ variants: { none: 1, static: 2 }, rounds: 3 })).toMatchObject({
    verdict: 'inconclusive',
    interval: null,
    p: 0.25,
    enoughData: false,
    roundsNeeded: 6,
  });
});

test('the rounds needed follow the noise and the threshold, not the change seen', () => {
  const needed = (factor, threshold) =>
    primary({ variants: { none: 1, static: factor }, noise: 0.1, rounds: 5 }, { threshold }).roundsNeeded;
  expect(needed(1.5, 0.02)).toBe(needed(1, 0.02));
  expect(needed(1, 0.02)).toBeGreaterThan(3 * needed(1, 0.04));
});

test('a thousand repeats within one round count once', () => {
  expect(primary({ rounds: 1000, trial: () => ({ round: 1 }) })).toMatchObject({
    n: 1,
    verdict: 'inconclusive',
  });
});

test('a second slot that costs 20% is no regression when the order is balanced', () => {
  const trial = ({ round, variant, metrics }) => ({
    metrics: { time_s: metrics.time_s * ((round % 2 === 0) === (variant === 'none') ? 1.2 : 1) },
  });
  expect(primary({ trial }).p).toBeGreaterThan(0.3);
});

test('pairing finds a small change under a drift twenty times as large', () => {
  const trial = ({ round, metrics }) => ({ metrics: { time_s: metrics.time_s * (1 + round / 10) } });
  const options = { variants: { none: 1, static: 1.05 }, trial };
  expect(primary(options).verdict).toBe('worse');
  expect(primary({ ...options, paired: false })).toMatchObject({ paired: false, verdict: 'inconclusive' });
});

test('an invalid trial is counted and shown, and costs its pair, but is never averaged in', () => {
  const { comparisons, summaries } = analyse({
    trial: ({ round, variant }) =>
      round === 1 && variant === 'static'
        ? { status: 'invalid', reason: 'wrong answer', metrics: { time_s: 99 } }
        : {},
  });
  expect(comparisons[0]).toMatchObject({ n: 9, verdict: 'same' });
  expect(summaries[1]).toMatchObject({
    trials: { ok: 9, invalid: 1 },
    problems: [{ reason: 'wrong answer', trials: 1 }],
  });
});

test('only gating comparisons are corrected for their number', () => {
  const { comparisons } = analyse({
    variants: { none: 1, static: 0.5 },
    workloads: ['a', 'b', 'c'],
    trial: probed,
  });
  const adjusted = (name) =>
    comparisons.filter(({ metric }) => metric === name).map(({ pAdjusted }) => pAdjusted);
  expect(adjusted('time_s')).toEqual(Array(3).fill(6 / 1024));
  expect(adjusted('wall_s')).toEqual(Array(3).fill(2 / 1024));
});

test('of 1,000 suites of identical variants, about 5% at most raise any alarm', () => {
  const alarms = Array.from({ length: 1000 }, (_, seed) =>
    analyse({ workloads: ['a', 'b', 'c', 'd'], noise: 0.1, seed }).comparisons.some(
      ({ verdict }) => verdict === 'better' || verdict === 'worse',
    ),
  );
  expect(alarms.filter(Boolean).length).toBeLessThan(65);
}, 30_000);

test('a metric that is zero is compared in its unit, and one never read is absent', () => {
  const { comparisons } = analyse({ trial: probed });
  expect(comparisons.find(({ metric }) => metric === 'throttled_s')).toMatchObject({
    scale: 'absolute',
    change: expect.closeTo(-0.004, 3),
    verdict: 'better',
  });
  expect(comparisons.map(({ metric }) => metric)).not.toContain('kubelet_cpu_s');
});

test('the analysis is plain data', () => {
  const analysis = analyse({ trial: probed });
  expect(JSON.parse(JSON.stringify(analysis))).toEqual(analysis);
});

test('another variant can be the baseline, and an unknown one is refused with the choices', () => {
  const options = { variants: { none: 1, static: 2 } };
  expect(primary(options, { baseline: 'static' })).toMatchObject({ candidate: 'none', verdict: 'better' });
  expect(() => analyse(options, { baseline: 'statc' })).toThrow(
    expect.objectContaining({ code: 'input', hint: 'Its variants are none, static.' }),
  );
});

test('spread is compared apart from the centre', () => {
  const trial = ({ variant }, normal) =>
    variant === 'none' ? { metrics: { time_s: Math.exp(0.1 * normal()) } } : {};
  expect(analyse({ rounds: 16, trial }).spread[0].verdict).toBe('steadier');
  expect(analyse({ rounds: 16, trial }, { baseline: 'static' }).spread[0].verdict).toBe('noisier');
  expect(analyse({ rounds: 16, variants: { none: 1, static: 5 } }).spread[0].verdict).toBe('inconclusive');
});

test('a change is explained by what moved with it, and the neighbour is accounted for', () => {
  const [{ sentence, neighbour }] = analyse({
    variants: { none: 1, static: 0.55 },
    trial: probed,
  }).explanations;
  expect(sentence).toMatch(/^It waited less for a CPU \(run-queue wait [45]\d\d ms → \d\d\.\d ms\)\.$/);
  expect(neighbour).toMatch(/^The neighbour lost 3\d\.\d% of its throughput\.$/);
});

test('nothing is explained without a change, or by a factor far too small for it', () => {
  expect(analyse({ trial: probed }).explanations[0].sentence).toBeNull();
  const trial = ({ variant, metrics }) => ({
    metrics: { wall_s: metrics.time_s, throttled_s: variant === 'none' ? 0 : 0.01 },
  });
  expect(analyse({ variants: { none: 1, static: 2 }, trial }).explanations[0].sentence).toBeNull();
});

test.each([
  ['no-kubernetes', { run: { provider: 'process' } }],
  ['synthetic-data', { trial: () => ({ labels: { data: 'synthetic' } }) }],
  ['unpaired', { paired: false }],
  ['incomplete', { run: { status: 'running' } }],
])('the notice %s stands beside the numbers', (code, options) => {
  expect(analyse(options).notices.map((notice) => notice.code)).toEqual([code]);
});

test('trials that the run does not list are left out with a warning', () => {
  const { warnings } = analyse({ trial: ({ round }) => (round === 1 ? { workload: 'other' } : {}) });
  expect(warnings).toEqual([{ code: 'unlisted-trials', message: expect.stringContaining('2 trials') }]);
});
