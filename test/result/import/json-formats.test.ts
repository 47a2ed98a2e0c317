import { expect, test } from 'vitest';
import { compareVariants } from '../../../src/analysis/compare.js';
import { imported } from '../../support/imports.js';

const importedJson = (files, options) =>
  imported(
    Object.fromEntries(Object.entries(files).map(([name, json]) => [name, JSON.stringify(json)])),
    options,
  );
const workloadsOf = ({ run }) => run.workloads.map(({ name, primary }) => `${name} ${primary}`);

const nodeTest = (name, day, machine = 'cpu:2core') => ({
  dataItems: [{ data: { Perc100: 4, Perc50: 2, Perc99: 3 }, unit: 'ms', labels: { datatype: 'latency' } }],
  labels: { test: name, image: 'os', machine, node: `host-${day}`, timestamp: `${day * 86_400}` },
});

test("PerfData's file labels name the test, the machine and the time", async () => {
  const [set] = await importedJson({ file: nodeTest('batch_10', 2) });
  expect(workloadsOf(set)).toEqual(['batch_10/latency Perc99_ms']);
  expect(set.run).toMatchObject({
    name: 'batch_10 latency on os cpu:2core',
    startedAt: '1970-01-03T00:00:00.000Z',
    variants: [{ name: 'os cpu:2core' }],
  });
  const [pair] = await importedJson(
    { a: nodeTest('t', 1), b: nodeTest('t', 1, 'cpu:8core') },
    { primary: 'Perc50_ms' },
  );
  expect([workloadsOf(pair), pair.run.warnings[0].code]).toEqual([
    ['t/latency Perc50_ms'],
    'unlike-variants',
  ]);
});

test('--runs makes a run of each folder, in the order of their times', async () => {
  const files = {
    'x/logs/a.json': nodeTest('a', 2),
    'x/logs/b.json': nodeTest('b', 2),
    'y/logs/a.json': nodeTest('a', 1),
  };
  const sets = await importedJson(files, { runs: true });
  expect(sets.map(({ run, trials }) => [run.name, run.ci.build, trials.length])).toEqual([
    ['imported', 'y/logs', 1],
    ['imported', 'x/logs', 2],
  ]);
});

test('--runs over one folder begins a run when a test comes again', async () => {
  const files = { a1: nodeTest('a', 1), a2: nodeTest('a', 8), b1: nodeTest('b', 2), b2: nodeTest('b', 9) };
  const sets = await importedJson(files, { runs: true });
  expect(sets.map(({ run, trials }) => `${run.ci.build} ${trials.length}`)).toEqual(['a1 2', 'a2 2']);
});

test.each([
  ['beside pods that started', { Metric: 'create_to_schedule' }, 'ms', 'pod_startup', true],
  ['when no pod started', { Metric: 'pod_startup' }, 'ms', 'create_to_schedule', false],
  ['with a count', { Verb: 'GET', Count: '9' }, 'ms', 'other', true],
  ['with a count of none', { Verb: 'GET', Count: '0' }, 'ms', 'pod_startup', false],
  ['of a rate', { Metric: 'scheduling' }, 'pods/s', 'other', true],
])('zeros in PerfData %s', async (_, labels, unit, Metric, areReal) => {
  const dataItems = [
    { data: { Perc99: 5 }, unit: 'ms', labels: { Metric } },
    { data: { Perc99: 0 }, unit, labels },
  ];
  const [{ run, trials }] = await importedJson({ file: { dataItems } });
  expect([trials.length, run.warnings.length]).toEqual(areReal ? [2, 0] : [1, 1]);
});

test("hyperfine 1's memory is kept only for a file's only command", async () => {
  const command = (name) => ({ command: name, times: [1], memory_usage_byte: [4096] });
  const [two] = await importedJson({ file: { results: [command('big'), command('small')] } });
  expect([two.trials[1].metrics, two.run.warnings[0].code]).toEqual([{ time_s: 1 }, 'cumulative-memory']);
  const [one] = await importedJson({ file: { results: [command('big')] } });
  expect(one.trials[0].metrics).toEqual({ time_s: 1, peak_memory_bytes: 4096 });
});

test("hyperfine's schema 2 is read, and a later one refused by name", async () => {
  const command = (name, seconds) => ({
    command: name,
    measurements: [0, 1, 2, 3, 4, 5].map((n) => ({
      memory_peak_resident: { value: 4096, unit: 'byte' },
      time_wall_clock: { value: seconds + n / 1e4, unit: 'second' },
      exit_code: n === 5 ? 1 : 0,
    })),
  });
  const results = [command('old', 1), command('new', 2)];
  const [set] = await importedJson({
    file: { schema_version: 2, primary_metric: 'time_wall_clock', results },
  });
  expect(compareVariants(set).comparisons).toMatchObject([
    { metric: 'time_s', n: 5, change: expect.closeTo(1), verdict: 'worse' },
    { metric: 'peak_memory_bytes', unit: 'bytes' },
  ]);
  await expect(importedJson({ file: { schema_version: 3, results } })).rejects.toThrow(
    'schema_version 3 is not supported',
  );
});

const execution = (day) => ({
  uuid: `id-${day}`,
  jobName: 'density',
  timestamp: `2026-01-0${day}T10:00:00Z`,
});
const quantiles = (day, P99) =>
  ['Ready', 'PodScheduled'].map((quantileName) => ({
    ...execution(day),
    metricName: 'podLatencyQuantilesMeasurement',
    quantileName,
    P99: quantileName === 'Ready' ? P99 : 0,
  }));

test("kube-burner's executions are runs in one file, and repetitions among several", async () => {
  const sets = await importedJson({ file: [...quantiles(2, 4000), ...quantiles(1, 3000)] });
  expect(sets.map((set) => [set.run.ci.build, ...workloadsOf(set), set.trials[0].metrics])).toEqual([
    ['id-1', 'density Ready_P99_ms', { Ready_P99_ms: 3000, PodScheduled_P99_ms: 0 }],
    ['id-2', 'density Ready_P99_ms', { Ready_P99_ms: 4000, PodScheduled_P99_ms: 0 }],
  ]);
  const nights = (level) => [1, 2, 3, 4, 5].flatMap((day) => quantiles(day, level + day));
  const [set] = await importedJson({ old: nights(3000), new: nights(4000) });
  expect(compareVariants(set).comparisons[0]).toMatchObject({
    metric: 'Ready_P99_ms',
    n: 5,
    verdict: 'worse',
  });
});

test("kube-burner's single pods give one trial of their percentiles, and other measurements are refused", async () => {
  const pods = Array.from({ length: 200 }, (_, n) => ({
    ...execution(1),
    metricName: 'podLatencyMeasurement',
    podReadyLatency: 200 - n,
  }));
  const [{ trials }] = await importedJson({ file: pods });
  expect(trials.map(({ metrics }) => metrics)).toEqual([
    { Ready_P99_ms: 198, Ready_P95_ms: 190, Ready_P50_ms: 100, Ready_avg_ms: 100.5, Ready_max_ms: 200 },
  ]);
  await expect(importedJson({ file: [{ metricName: 'jobSummary' }] })).rejects.toThrow('no pod latencies');
});

test('a rate in PerfData is gated by its median, whatever its test is called', async () => {
  const dataItems = [{ data: { Perc99: 9, Perc50: 5 }, unit: 'pods/s', labels: { Name: 'EvictionRetry' } }];
  const [set] = await importedJson({ file: { dataItems } });
  expect(workloadsOf(set)).toEqual(['EvictionRetry Perc50_pods_per_s']);
});

test("hyperfine's failed runs draw a warning", async () => {
  const results = [{ command: 'flaky', times: [1, 1, 1], exit_codes: [0, 1, null] }];
  const [{ run }] = await importedJson({ file: { results } });
  expect(run.warnings[0].message).toContain('2 run(s) of "flaky" ended in an error');
});
