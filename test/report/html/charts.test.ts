import { create } from 'xmlbuilder2';
import { expect, test } from 'vitest';
import { compareVariants } from '../../../src/analysis/compare.js';
import { casesToDraw } from '../../../src/report/html/charts/cases.js';
import { lanesOf } from '../../../src/report/html/charts/cpu-map.js';
import { boxChart } from '../../../src/report/html/charts/trials.js';
import { renderPlots } from '../../../src/report/html/plots.js';
import { boxOf } from '../../../src/stats/box.js';
import { syntheticSet } from '../../support/result-sets.js';
import { bigMachineSet, fullSet } from './examples.js';

test('whiskers stop at the furthest value within 1.5 box lengths', () => {
  expect(boxOf([100, 1, 2, 3, 4, 5, 6, 7, 8])).toEqual({ low: 1, q1: 3, median: 5, q3: 7, high: 8 });
});

test('too many trials are thinned, keeping the outlier, and the chart says so', () => {
  const set = syntheticSet({ variants: { only: 1 }, rounds: 12_000 });
  set.trials[1234].metrics.time_s = 9;
  const [data] = casesToDraw(set, compareVariants(set)).cases;
  const { points, values } = data.variants[0];
  expect(values).toHaveLength(12_000);
  expect(points.length).toBeLessThan(5000);
  expect(points).toContainEqual({ position: 1235, round: 1235, value: 9 });
  expect(boxChart(data).note).toContain(`${points.length} of 12000 valid trials`);
});

test('among too many cases, one that changed is drawn even when it is the last', () => {
  const set = syntheticSet({
    workloads: Array.from({ length: 50 }, (_, index) => `w${index}`),
    rounds: 12,
    trial: ({ workload, variant }) =>
      workload === 'w49' && variant === 'static' ? { metrics: { time_s: 2 } } : undefined,
  });
  const { cases, leftOut } = casesToDraw(set, compareVariants(set));
  expect([cases.length, leftOut, cases.at(-1)?.workload]).toEqual([40, 10, 'w49']);
});

test('the CPU map gives each CPU the share of trials that were allowed on it', () => {
  const lanes = lanesOf(compareVariants(bigMachineSet()).summaries);
  expect(lanes.map(({ label, cells }) => [label, cells.length])).toEqual([
    ['none · workload', 64],
    ['none · neighbour', 64],
    ['static · workload', 8],
    ['static · neighbour', 64],
  ]);
  expect(lanes[2].cells).toContainEqual({ cpu: 33, use: 'exclusive', share: 0.7 });
  expect(lanes[3].cells).toContainEqual({ cpu: 33, use: 'neighbour', share: 0.3 });
});

test('each plot is an SVG file that carries its title and the caveats of the run', () => {
  const set = fullSet();
  set.run.provider = 'process';
  const plots = renderPlots(set);
  expect(plots.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      'effects.svg',
      'npb-cg-alone-box.svg',
      'latency-alone-percentiles.svg',
      'cpu-map-alone.svg',
    ]),
  );
  for (const { svg } of plots) {
    expect(create(svg).root().node).toMatchObject({
      nodeName: 'svg',
      namespaceURI: 'http://www.w3.org/2000/svg',
    });
    expect(svg).toContain('no Kubernetes');
  }
  expect(plots[1].svg).toContain('npb-cg/alone: time_s, lower is better');
});

test('file names are safe and distinct, whatever the workloads are called', () => {
  const plots = renderPlots(syntheticSet({ workloads: ['../A', 'a', '計算'], scenarios: ['x'] }));
  expect(plots.map(({ name }) => name).filter((name) => name.includes('box'))).toEqual([
    'a-x-box.svg',
    'a-x-box-2.svg',
    'x-box.svg',
  ]);
});

test('a name holding the end of a CDATA section leaves the files valid XML', () => {
  const plots = renderPlots(syntheticSet({ workloads: ['a]]>b'] }));
  expect(plots[1].svg).toContain('a]]&gt;b');
  for (const { svg } of plots) expect(svg).not.toContain(']]>');
});

test('a run with no trials has no plots', () => {
  expect(renderPlots(syntheticSet({ trial: () => null }))).toEqual([]);
});
