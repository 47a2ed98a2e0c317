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
