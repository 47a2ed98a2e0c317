import { expect, test } from 'vitest';
import { seriesName } from '../../../src/analysis/history/history.js';
import { syntheticHistory } from '../../support/histories.js';
import { MACHINE, syntheticSet } from '../../support/result-sets.js';

const seriesOf = (history, variant) => history.series.find((series) => series.variant === variant);
const onCpu = (cpuModel) => ({ fingerprint: { machine: { ...MACHINE, cpuModel } } });

test("a step in one variant shows in its series and in the ratio, with the kubelet's change beside it", () => {
  const history = syntheticHistory(20, (night) => {
    const variants = { static: { kubelet: { version: night < 12 ? '1.34.0' : '1.34.1' } } };
    return {
      variants: { none: 1, static: night < 12 ? 0.5 : 0.6 },
      run: { fingerprint: { machine: MACHINE, variants } },
    };
  });
  const step = {
    index: 12,
    verdict: 'worse',
    change: expect.closeTo(0.2, 1),
    differences: ['static kubelet: 1.34.0 → 1.34.1'],
  };
  expect(seriesOf(history, 'none').changePoints).toEqual([]);
  expect(seriesOf(history, 'static')).toMatchObject({ changePoints: [step], trend: expect.closeTo(0.2, 1) });
  expect(seriesOf(history, 'static/none')).toMatchObject({
    kind: 'ratio',
    unit: 'ratio',
    changePoints: [step],
  });
});

test('a slower host moves both variants and leaves their ratio alone', () => {
  const history = syntheticHistory(20, (night) => ({
    variants: night < 10 ? { none: 1, static: 0.5 } : { none: 2, static: 1 },
  }));
  expect(history.series.map(({ changePoints }) => changePoints.length)).toEqual([1, 1, 0]);
});

test('other hardware is a break and no change point', () => {
  const history = syntheticHistory(20, (night) => ({
    variants: { none: night < 8 ? 1 : 2 },
    run: onCpu(night < 8 ? 'Old' : 'New'),
  }));
  expect(history.series).toMatchObject([
    { changePoints: [], breaks: [{ index: 8, reason: 'CPU model: Old → New' }] },
  ]);
});

test('a change is found across machines that take turns', () => {
  const history = syntheticHistory(30, (night) => ({
    variants: { none: (night % 2 ? 3 : 1) * (night < 16 ? 1 : 1.2) },
    run: onCpu(night % 2 ? 'Slow' : 'Fast'),
  }));
  expect(history.series[0].changePoints.map(({ index }) => index)).toEqual([16, 17]);
});

test('changed work breaks only the series of that workload', () => {
  const options = { variants: { none: 1 }, workloads: ['a', 'b'] };
  const { workloads } = syntheticSet(options).run;
  const history = syntheticHistory(6, (night) => ({
    ...options,
    run: {
      workloads: workloads.map((each) => ({
        ...each,
        digest: each.name === 'b' && night >= 3 ? 'new' : 'old',
      })),
    },
  }));
  expect(history.series.map(({ breaks }) => breaks)).toEqual([
    [],
    [{ index: 3, reason: 'b digest: old → new' }],
  ]);
});

test("plain processes and other jobs never share a node's series", () => {
  const runs = [{}, { provider: 'process' }, { name: 'other' }];
  const history = syntheticHistory(6, (night) => ({ variants: { none: 1 }, run: runs[night % 3] }));
  expect(
    history.series.map((series) => [seriesName(series, true), series.points.map(({ index }) => index)]),
  ).toEqual([
    ['synthetic: npb-cg/aggressor none time_s', [0, 3]],
    ['synthetic: npb-cg/aggressor none time_s (no Kubernetes)', [1, 4]],
    ['other: npb-cg/aggressor none time_s', [2, 5]],
  ]);
});

test('a run without valid trials leaves a gap, and indexes still count it', () => {
  const history = syntheticHistory(14, (night) => ({
    variants: { none: night < 8 ? 1 : 2 },
    trial: () => (night === 2 ? { status: 'invalid', metrics: { time_s: 99 } } : undefined),
  }));
  expect(history.series[0].points).toHaveLength(13);
  expect(history.series[0].changePoints).toMatchObject([{ index: 8 }]);
});
