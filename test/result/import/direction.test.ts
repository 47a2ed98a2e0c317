import { expect, test } from 'vitest';
import { checkResultSet } from '../../../src/analysis/gate.js';
import { inferDirection, inferUnit } from '../../../src/result/import/direction.js';
import { imported } from '../../support/imports.js';

test.each([
  [
    'higher',
    ['score ops/s', 'MB_per_s', 'qps', 'SchedulingThroughput', 'read_iops', 'ops_s', 'x Gbps', 'hit_ratio'],
  ],
  [
    'lower',
    [
      't ms',
      'x ns/op',
      'x B/op',
      'errors_per_s',
      'allocs_per_op',
      'p99Latency',
      'rss',
      'x mCPU',
      'run_seconds',
    ],
  ],
  [undefined, ['score', 't', 'x %', 'throughput_s', 'free_bytes', 'hit_miss_ratio', 'min']],
])('the direction is %s for %j', (direction, metrics) => {
  for (const [name, unit = inferUnit(name)] of metrics.map((metric) => metric.split(' ')))
    expect([name, unit, inferDirection(name, unit)]).toEqual([name, unit, direction]);
});

const rounds = [1, 2, 3, 4, 5, 6, 7, 8];
const csv = (unit) =>
  `round,variant,workload,metric,value,unit\n${rounds.map((n) => `${n},old,q,score,${90 + n},${unit}\n${n},new,q,score,${40 + n},${unit}\n`).join('')}`;

test('a rate that halves is a regression', async () => {
  const [set] = await imported({ 'a.csv': csv('ops/s') });
  expect([checkResultSet(set).outcome, set.run.warnings]).toEqual(['regression', []]);
});

test.each([
  ['CSV', 'workload,metric,value,unit\nw,errors_per_s,1,errors/s\n'],
  ['Go text', 'BenchmarkA 1 1 errors/s\n'],
  ['PerfData', JSON.stringify({ dataItems: [{ data: { Perc50: 1 }, unit: 'errors/s' }] })],
])('a rate of errors is better low in %s', async (_, file) => {
  const [{ run }] = await imported({ file });
  expect([Object.values(run.workloads[0].metrics), run.warnings]).toEqual([
    [{ unit: 'errors/s', better: 'lower' }],
    [],
  ]);
});

test('an unclear direction is asked for, and --better answers', async () => {
  const [asked] = await imported({ 'a.csv': csv('points') });
  expect(asked.run.warnings).toMatchObject([{ code: 'direction-assumed' }]);
  const [told] = await imported({ 'a.csv': csv('points') }, { better: { score: 'higher' } });
  expect([checkResultSet(told).outcome, told.run.warnings]).toEqual(['regression', []]);
  await expect(imported({ 'a.csv': csv('') }, { better: { scor: 'higher' } })).rejects.toThrow(
    'no metric named "scor"',
  );
});

test.each([
  [
    'higher',
    'work in a second',
    ['tokens_s', 'images_sec', 'read_bytes_s', 'images_per_sec_per_gpu', 'mem_bw_gb_s'],
  ],
  [
    'higher',
    'work for a resource',
    ['instructions_per_cycle', 'x bytes/cycle', 'ops_per_watt', 'requests_per_cpu_second'],
  ],
  [
    'lower',
    'a cost for a resource or for work',
    ['memory_per_core', 'cycles_per_byte', 'time_ms_per_op_per_core'],
  ],
  [
    'lower',
    'trouble in a second',
    ['http_5xx_per_s', 'pagefaults_per_s', 'rejected_per_s', 'x interrupts/s'],
  ],
  ['lower', 'a time', ['request_s', 'requests s', 'time_for_requests_s', 'idle_latency_ms']],
  [
    undefined,
    'what reads both ways',
    ['pull_images_s', 'gc_throughput', 'uptime_s', 'bytes_processed', 'cost_per_hour', 'pods_per_core'],
  ],
])('the direction is %s for %s', (direction, _, metrics) => {
  for (const [name, unit = inferUnit(name)] of metrics.map((metric) => metric.split(' ')))
    expect([name, inferDirection(name, unit)]).toEqual([name, direction]);
});

test('a rate is not given the unit of a time', () => {
  expect(['tokens_s', 'images_per_sec_per_gpu', 'requests_per_cpu_second'].map(inferUnit)).toEqual([
    'tokens/s',
    'images/sec/gpu',
    'requests/cpu-second',
  ]);
});
