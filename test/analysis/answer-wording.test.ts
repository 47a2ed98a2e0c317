import { expect, test } from 'vitest';
import { answerOf } from '../../src/analysis/answer/answer.js';
import { compareVariants } from '../../src/analysis/compare.js';
import { syntheticSet } from '../support/result-sets.js';

const answerWith = (options) =>
  answerOf(compareVariants(syntheticSet({ variants: { none: 1, static: 0.9 }, noise: 0.0001, ...options })));
const gatingWall = (factor) => ({
  run: { gate: { metrics: [{ metric: 'wall_s' }] } },
  trial: ({ variant }) => ({ metrics: { wall_s: variant === 'static' ? factor : 1 } }),
});

test('two times of one workload are told apart', () => {
  expect(answerWith(gatingWall(0.8)).headline).toMatch(
    /^npb-cg is better under static than under none: wall_s is 20\.0% lower \(.*\)\. Also, it takes 10\.0% less time/,
  );
});

test('a workload is not called both worse and better', () => {
  const { headline } = answerWith(gatingWall(1.2));
  expect(headline).toMatch(/^npb-cg is worse .* But it takes 10\.0% less time \(.*\), which is better\./);
  expect(headline).not.toContain('npb-cg is better');
});

test('medians stand beside a change only where they agree with it', () => {
  const alsoWorse = (none, pinned) =>
    answerWith({
      trial: ({ variant, round }) => ({ metrics: { cpu_s: (variant === 'none' ? none : pinned)(round) } }),
    }).alsoWorse;
  expect(
    alsoWorse(
      () => 1,
      () => 2,
    ),
  ).toBe('cpu_s +100% (1.00 s → 2.00 s).');
  // Most rounds double, but the two in the middle rise sixfold.
  const drifting = (round) => 10 ** round;
  const pinned = (round) => drifting(round) * ([5, 6].includes(round) ? 6 : 2);
  expect(alsoWorse(drifting, pinned)).toBe('cpu_s +100%.');
});
