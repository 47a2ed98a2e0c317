import { expect, test } from 'vitest';
import { answerOf } from '../../src/analysis/answer/answer.js';
import { compareVariants } from '../../src/analysis/compare.js';
import { syntheticSet } from '../support/result-sets.js';

function analysisWith(waiting) {
  const trial = ({ variant, metrics: { time_s } }, normal) => ({
    metrics: { cpu_s: time_s, waiting_ratio: waiting[variant] * (1 + 0.02 * normal()) },
  });
  return compareVariants(syntheticSet({ noise: 0.3, trial }));
}

test('a clear fall in waiting is told beside an open verdict, and never as its change', () => {
  const { headline, why } = answerOf(analysisWith({ none: 0.1, static: 0.002 }));
  expect(headline).toMatch(/^No clear change/);
  expect(why).toMatch(
    /^npb-cg waited for a CPU 0\.2% of the time, against (9\.9|10\.\d)% \(-[\d.]+ to -[\d.]+ points\)/,
  );
  expect(why).toMatch(/CPU time .* to .*That does not settle its time_s\.$/);
});

test('a tiny share that halves is no change', () => {
  const analysis = analysisWith({ none: 0.002, static: 0.001 });
  expect(analysis.comparisons.find(({ metric }) => metric === 'waiting_ratio').verdict).toBe('same');
  expect(answerOf(analysis).why).toBe('');
});
