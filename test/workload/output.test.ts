import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { definitionSchema } from '../../src/workload/definition.js';
import { parseOutput } from '../../src/workload/output.js';
import { sharedData } from '../support/shared-data.js';
import { load } from './fixtures.js';

const definition = definitionSchema.parse({
  name: 'demo',
  metrics: {
    time_s: { unit: 's', field: 'time' },
    rate_per_s: { unit: '1/s', pattern: String.raw`^rate: (\S+)$` },
  },
  check: { field: 'verified' },
});
const parse = (output) => parseOutput(definition, output);

test('the last figures are read exactly, whatever surrounds them and however lines end', () => {
  const figure = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
  const noise = fc.array(
    fc.oneof(fc.string({ unit: 'binary' }), fc.json(), fc.constantFrom('{', '{oops}', '{}')),
  );
  fc.assert(
    fc.property(
      figure,
      figure,
      noise,
      noise,
      fc.constantFrom('\n', '\r\n', '\r'),
      (time, rate, before, after, end) => {
        const record = JSON.stringify({ time, verified: true, note: 'a\u2028b' });
        const lines = ['{"time":-1}', 'rate: -1', ...before, `  ${record}`, `rate: ${rate}`, ...after];
        const { metrics, answer } = parse(lines.join(end));
        expect(metrics).toEqual({ time_s: time, rate_per_s: rate });
        expect(answer).toBeUndefined();
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});

test.each(['null', 'true', '""', '"nan"', '"1,5"', '[1]', '1e999'])(
  '%s is a missing figure, not zero',
  (value) => {
    expect(parse(`{"time":${value}}\nrate: ${value}`).metrics).toEqual({
      time_s: undefined,
      rate_per_s: undefined,
    });
  },
);

test('only true is a right answer, and a wrong one gives its reason', () => {
  expect(parse('{"verified":"true"}').answer).toEqual({ stated: true, problem: 'verified is "true"' });
  expect(parse('{"verified":false,"reason":"sum is off"}').answer).toEqual({
    stated: true,
    problem: 'sum is off',
  });
  expect(parse('').answer).toMatchObject({ stated: false });
});

test('text fields become labels, up to a limit', () => {
  expect(parse('{"vector":"avx2","threads":2,"count":3,"reason":"x"}').labels).toEqual({
    vector: 'avx2',
    threads: '2',
  });
  const flood = Array.from({ length: 50 }, (_, index) => JSON.stringify({ [`k${index}`]: 'x'.repeat(999) }));
  expect(Object.values(parse(flood.join('\n')).labels)).toEqual(Array(20).fill('x'.repeat(200)));
});

test.for(['node-perf-npb-is', 'node-perf-npb-ep'])(
  "%s reads NPB's own report and its verdict",
  async (name, context) => {
    const report = readFileSync(sharedData(context, 'results/npb-mpi.txt'), 'utf8');
    const { definition: npb } = await load(`name: ${name}`);
    expect(parseOutput(npb, report)).toEqual({ metrics: { time_s: 0.05, mop_per_s: 3873.74 }, labels: {} });
    for (const verdict of ['UNSUCCESSFUL', 'NOT PERFORMED'])
      expect(parseOutput(npb, report.replace('SUCCESSFUL', verdict)).answer).toBeDefined();
  },
);

test("upstream's PyTorch image must beat a model that has learnt nothing", async () => {
  const { definition: torch } = await load('name: node-perf-pytorch-wide-deep');
  // Made up, in the formats of upstream's script and of `time -p`.
  const report = (accuracy) =>
    `Training completed in 91.20 seconds\nTest accuracy: ${accuracy}\nreal 99.50\nuser 900.10`;
  expect(parseOutput(torch, report('0.8512'))).toEqual({
    metrics: { time_s: 99.5, training_s: 91.2, accuracy_ratio: 0.8512 },
    labels: {},
  });
  expect(parseOutput(torch, report('0.7638')).answer).toBeDefined();
});
