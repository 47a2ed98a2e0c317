import { expect, test } from 'vitest';
import { compareVariants } from '../../src/analysis/compare.js';
import { syntheticSet } from '../support/result-sets.js';

test.each([
  [1, ['threads-not-spread']],
  [1.9, []],
])('two threads on two exclusive CPUs that use %d s of CPU a second get the notices %j', (cpu_s, codes) => {
  const trial = () => ({
    placement: { cpus: '2-3', exclusive: true },
    labels: { threads: '2' },
    metrics: { cpu_s, wall_s: 1 },
  });
  expect(compareVariants(syntheticSet({ trial })).notices.map(({ code }) => code)).toEqual(codes);
});

test.each([
  [true, 0.7, ['disturbed']],
  [true, 0.05, []],
  [false, 0.7, []],
])(
  'beside a neighbour, exclusive %s with %d s of foreign CPU time a second gets %j',
  (exclusive, foreign_cpu_s, codes) => {
    const trial = () => ({
      placement: { cpus: '1', exclusive },
      neighbour: { name: 'aggressor', cpus: '0' },
      metrics: { foreign_cpu_s, wall_s: 1 },
    });
    expect(compareVariants(syntheticSet({ trial })).notices.map(({ code }) => code)).toEqual(codes);
  },
);

test('a scraped metric that no trial had is named with the reason, and an imported one with a dot is not', () => {
  const missing = { 'gpu.a_count': 'the source has no a_totl', 'p99.9_ms': 'blank' };
  const set = syntheticSet({ trial: () => ({ missing }) });
  Object.assign(set.run.workloads[0].metrics, {
    'gpu.a_count': { unit: 'count', better: 'lower', source: 'gpu' },
    'p99.9_ms': { unit: 'ms', better: 'lower' },
  });
  expect(compareVariants(set).notices).toEqual([
    { code: 'metric-never-read', message: 'Never read: gpu.a_count (the source has no a_totl).' },
  ]);
});

test('identical variants are told the smallest change that their noise lets through', () => {
  const trial = ({ variant, round }) => ({
    metrics: { time_s: variant === 'none' ? 1 : Math.exp(0.05 * (-1) ** round) },
  });
  const detectable = (rounds) => compareVariants(syntheticSet({ rounds, trial })).comparisons[0].detectable;
  // With 52 pairs, a paired t test detects 0.4 standard deviations of the difference at 80% power.
  expect(detectable(52)).toBeCloseTo(0.4 * 0.05, 2.7);
  expect(detectable(12)).toBeGreaterThan(2 * detectable(52));
  expect(detectable(5)).toBeNull();
});

test('a scraped metric that only one variant lacks is named with that variant', () => {
  const trial = ({ variant }) =>
    variant === 'none' ? { missing: { 'gpu.a_count': 'no sample' } } : { metrics: { 'gpu.a_count': 1 } };
  const set = syntheticSet({ trial });
  set.run.workloads[0].metrics['gpu.a_count'] = { unit: 'count', better: 'lower', source: 'gpu' };
  expect(compareVariants(set).notices.map(({ message }) => message)).toEqual([
    'Never read: gpu.a_count under none (no sample).',
  ]);
});

test('that two variants were planned alike stands beside the numbers, and qualifies the answer', () => {
  const set = syntheticSet({});
  const warning = { code: 'variants-alike', message: 'Variants none and static are alike.' };
  set.run.warnings.push(warning);
  const { notices, warnings, answer } = compareVariants(set);
  expect([notices, warnings]).toEqual([[warning], []]);
  expect(answer).toContain('Take care: two variants ran on the same settings.');
});
