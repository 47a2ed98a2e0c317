import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { renderGoBenchmark } from '../../../src/report/export/go-benchmark.js';
import { renderOpenMetrics } from '../../../src/report/export/open-metrics.js';
import { renderPerfData } from '../../../src/report/export/perf-data.js';
import { renderBencher, renderGithubActionBenchmark } from '../../../src/report/export/trackers.js';
import { parseGoBenchmark } from '../../../src/result/import/go-benchmark.js';
import { syntheticSet } from '../../support/result-sets.js';

const AWKWARD = { workloads: ['a "b"\\\nBenchmarkX 1 1 s'], scenarios: ['cpus-2'] };

function sample(options = {}) {
  const set = syntheticSet({
    variants: { none: 2, static: 1 },
    rounds: 3,
    noise: 0,
    trial: ({ round, variant }) => ({
      metrics: {
        mop_per_s: 10 * round,
        p99_ms: 250,
        migrations_count: 4,
        ...(variant === 'none' && { steal_s: 0 }),
      },
    }),
    ...options,
  });
  Object.assign(set.run.workloads[0].metrics, {
    mop_per_s: { unit: 'Mop/s', better: 'higher' },
    p99_ms: { unit: 'ms', better: 'lower' },
  });
  return set;
}

test('PerfData has a bucket per variant, and no item that perfdash would fill with a zero', () => {
  const { dataItems } = JSON.parse(renderPerfData(sample()));
  expect(dataItems[0]).toEqual({
    data: { none: 2, static: 1 },
    unit: 's',
    labels: { Workload: 'npb-cg', Scenario: 'aggressor', Metric: 'time_s' },
  });
  expect(dataItems.map(({ labels }) => labels.Metric)).not.toContain('steal_s');
});

test('Go text has a line per trial whatever the names, with directions and no false GOMAXPROCS', () => {
  const { groups, warnings } = parseGoBenchmark('out.txt', renderGoBenchmark(sample(AWKWARD)));
  expect(warnings).toEqual([]);
  expect(groups.map(({ variant, series }) => [variant, series.get('time_s').values])).toEqual([
    ['none', [2, 2, 2]],
    ['static', [1, 1, 1]],
  ]);
  expect(groups[0].workload).toMatch(/scenario=cpus_2$/);
  expect(groups[0].series.get('mop_per_s').better).toBe('higher');
});

test("github-action-benchmark gets one direction a file, and none of the harness's counters", () => {
  const entries = (better) =>
    JSON.parse(renderGithubActionBenchmark(sample({ variants: { none: 2 } }), better));
  expect(entries('lower').map(({ name }) => name)).toEqual([
    'npb-cg/aggressor/none time_s',
    'npb-cg/aggressor/none p99_ms',
  ]);
  expect(entries('higher')).toEqual([
    {
      name: 'npb-cg/aggressor/none mop_per_s',
      value: 20,
      unit: 'Mop/s',
      range: '10 to 30',
      extra: 'median of 3',
    },
  ]);
});

test('Bencher gets the median between the extremes', () => {
  const { mop_per_s } = JSON.parse(renderBencher(sample()))['npb-cg/aggressor/static'];
  expect(mop_per_s).toEqual({ value: 20, lower_value: 10, upper_value: 30 });
});

test('OpenMetrics is in base units, with escaped labels and its end marker', () => {
  const text = renderOpenMetrics(sample(AWKWARD));
  expect(text).toContain(
    'nodebench_p99_seconds{benchmark="synthetic",workload="a \\"b\\"\\\\\\nBenchmarkX 1 1 s",scenario="cpus-2",variant="none",metric="p99_ms"} 0.25\n',
  );
  expect(text).toMatch(/nodebench_migrations\{.*nodebench_mop_per_second\{.*\n# EOF\n$/s);
});

test('promtool finds nothing wrong with the OpenMetrics', (context) => {
  const input = renderOpenMetrics(sample(AWKWARD));
  const { code, exitCode, stderr } = execaSync('promtool', ['check', 'metrics'], { input, reject: false });
  if (code === 'ENOENT') context.skip('promtool is not on PATH');
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
});
