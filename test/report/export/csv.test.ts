import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareVariants } from '../../../src/analysis/compare.js';
import { renderSummaryCsv, renderTrialsCsv } from '../../../src/report/export/csv.js';
import { imported } from '../../support/imports.js';
import { probed, syntheticSet } from '../../support/result-sets.js';

test('trials.csv holds the valid trials alone, and negative numbers stay numbers', () => {
  const set = syntheticSet({
    rounds: 1,
    trial: ({ variant }) => (variant === 'none' ? { metrics: { time_s: -1.5 } } : { status: 'invalid' }),
  });
  expect(renderTrialsCsv(set)).toBe(
    'round,variant,scenario,workload,metric,value,better,primary\n1,none,aggressor,npb-cg,time_s,-1.5,lower,true\n',
  );
});

test.each([true, false])('importing trials.csv gives the same comparisons (paired: %s)', async (paired) => {
  const set = syntheticSet({ variants: { none: 1, static: 0.6 }, trial: probed, paired });
  set.trials.reverse();
  const [copy] = await imported({ 'trials.csv': renderTrialsCsv(set) });
  const verdicts = (each) =>
    compareVariants(each).comparisons.map(({ metric, baseline, change, p, verdict, primary }) => [
      metric,
      baseline,
      change,
      p,
      verdict,
      primary,
    ]);
  expect(verdicts(copy)).toEqual(verdicts(set));
});

test('any name survives the round trip, and none starts a formula', async () => {
  const name = fc
    .string({ unit: fc.constantFrom(...'=+-@";,\né a1'.split('')), minLength: 1 })
    .filter((text) => text === text.trim());
  await fc.assert(
    fc.asyncProperty(name, async (workload) => {
      const text = renderTrialsCsv(syntheticSet({ workloads: [workload], rounds: 1 }));
      expect(parse(text)[1][3]).not.toMatch(/^[=+\-@]/);
      expect((await imported({ 'trials.csv': text }))[0].trials[0].workload).toBe(workload);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('plain processes are still marked after a round trip', async () => {
  const [copy] = await imported({
    'trials.csv': renderTrialsCsv(syntheticSet({ run: { provider: 'process' } })),
  });
  expect(copy.run.provider).toBe('process');
});

test('summary.csv gives each median, and the verdict beside the candidate', () => {
  const rows = parse(renderSummaryCsv(syntheticSet({ variants: { none: 1, static: 2 }, noise: 0 })), {
    columns: true,
  });
  expect(rows).toMatchObject([
    { variant: 'none', n: '10', median: '1', change: '', verdict: '' },
    { variant: 'static', median: '2', baseline: 'none', verdict: 'worse' },
  ]);
  expect(Number(rows[1].change)).toBeCloseTo(1);
});
