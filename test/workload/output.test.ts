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
  const figure = fc.double({ min: 0, noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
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

test.each([
  ['{"time": NaN}', 'its time_s is "NaN", which is not a finite number'],
  ['{"time": -nan}', 'its time_s is "-nan", which is not a finite number'],
  ['{"time": Infinity}', 'its time_s is "Infinity", which is not a finite number'],
  ['{"time": -1}', 'its time_s is -1, and a time cannot be negative'],
  ['{"time": 1,5}', 'its time_s is in JSON that does not parse: {"time": 1,5}'],
  ['{"time": 0.2, "ver', 'its time_s is in JSON that does not parse: {"time": 0.2, "ver'],
  ['{\n"time": 1,5\n}', 'its time_s is in JSON that does not parse: { "time": 1,5 }'],
  [
    'rate: 1,250.5',
    'its rate_per_s is "1,250.5", but a number needs a decimal point and no thousands separators',
  ],
])('%s is quoted, and an earlier figure does not stand in for it', (last, metricProblem) => {
  const read = parse(`{"time": 0.1}\nrate: 1\n${last}`);
  expect(read.metricProblem).toBe(metricProblem);
  expect(Object.values(read.metrics)).toContain(undefined);
});

test('NaN in one field leaves the others readable', () => {
  expect(parse('{"time": 0, "loss": NaN, "note": "NaN here", "verified": true}')).toEqual({
    metrics: { time_s: 0 },
    missing: { rate_per_s: 'the workload did not print it' },
    metricProblem: 'its output lacks rate_per_s',
    labels: { note: 'NaN here' },
    warnings: [],
  });
  expect(parse('{"verified": true}\n{"time": NaN, "verified": false}').answer?.stated).toBe(true);
});

const readOne = (metric, output) =>
  parseOutput({ metrics: { figure: { unit: 'count', better: 'lower', ...metric } } }, output);

test.each([
  ['jobs[0].read.iops', 7],
  ['.jobs[-1].read.iops', 8],
  ['$.jobs[0].read.percentile["99.000000"]', 9],
  ['jobs[0].read.percentile.99.000000', 9],
  ['thread.0.max', 10],
  ['disk.util', 11],
  ['jobs[2].read.iops', undefined],
  ['jobs.length', undefined],
  ['constructor.length', undefined],
])('the path %s gives %s, on one line or many', (field, expected) => {
  const report = {
    jobs: [{ name: 'a } [', read: { iops: 7, percentile: { '99.000000': 9 } } }, { read: { iops: 8 } }],
    thread: { 0: { max: 10 } },
    'disk.util': 11,
    disk: { util: 12 },
  };
  for (const indent of [0, 2]) {
    const output = `note: {unclosed\n${JSON.stringify(report, null, indent)}\n[done]`;
    expect(readOne({ field }, output).metrics.figure).toBe(expected);
  }
});

test('a path may start in a list, and an inner object is not taken for the top', () => {
  const output = JSON.stringify([{ figure: 1 }, { figure: 2 }], null, 2);
  expect(readOne({ field: '[0].figure' }, output).metrics.figure).toBe(1);
  expect(readOne({}, output).metrics.figure).toBeUndefined();
});

test.each([
  ['took 1 s', []],
  ['took 1 s\ntook 2 s', ['pattern-matches-many']],
  ['took 1,250.5 s', ['pattern-cuts-number']],
  ['took 1.5e-3 s', ['pattern-cuts-number']],
])('a pattern on %j warns of %j', (output, codes) => {
  expect(readOne({ pattern: 'took ([0-9.]+)' }, output).warnings.map(({ code }) => code)).toEqual(codes);
});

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
    expect(parseOutput(npb, report)).toEqual({
      metrics: { time_s: 0.05, mop_per_s: 3873.74 },
      labels: {},
      missing: {},
      warnings: [],
    });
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
    missing: {},
    warnings: [],
    labels: {},
  });
  expect(parseOutput(torch, report('0.7638')).answer).toBeDefined();
});
