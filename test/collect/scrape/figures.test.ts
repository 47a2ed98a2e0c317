import { expect, test } from 'vitest';
import { ownersOf } from '../../../src/collect/scrape/attribution.js';
import { differences } from '../../../src/collect/scrape/differences.js';
import { parseExposition } from '../../../src/collect/scrape/exposition.js';
import { figureOf } from '../../../src/collect/scrape/figures.js';

const WORKLOAD = { namespace: 'bench', pod: 'pod-2', container: 'main' };
const exactly = (value) => ({ value, lowerBound: false });

function figure(rule, first, second, holdings = {}) {
  const [before, after] = [first, second].map((text) => parseExposition(text, () => true));
  const changes = differences(before, after, holdings.deviceLabel).map((change) => ({
    ...change,
    owners: ownersOf(change.labels, holdings),
  }));
  return figureOf(rule, { changes, types: after.types, pods: { workload: WORKLOAD }, endedAtMs: 5000 });
}

/** Cumulative counts at 1, 2 and +Inf, and the sum, for each operation. */
function histogram(operations) {
  const lines = Object.entries(operations).flatMap(([op, [one, two, all, sum]]) => [
    ...Object.entries({ 1: one, 2: two, '+Inf': all }).map(
      ([le, count]) => `h_bucket{op="${op}",le="${le}"} ${count}`,
    ),
    `h_sum{op="${op}"} ${sum}`,
    `h_count{op="${op}"} ${all}`,
  ]);
  return ['# TYPE h histogram', ...lines].join('\n');
}

test('a counter gives its increase, a gauge its last value, and labels choose among series', () => {
  const text = (a, b) =>
    `# TYPE c counter\nc{x="a"} ${a}\nc{x="b"} ${b}\n# TYPE g_total gauge\ng_total ${a}\nu_total ${a}`;
  const of = (rule) => figure(rule, text(10, 100), text(13, 120));
  expect(of({ series: 'c' })).toEqual(exactly(23));
  expect(of({ series: 'c', labels: { x: 'a' } })).toEqual(exactly(3));
  expect(of({ series: 'g_total' })).toEqual(exactly(13));
  expect(of({ series: 'g_total', take: 'increase' })).toEqual(exactly(3));
  expect(of({ series: 'u_total' })).toEqual(exactly(3));
});

test('what is absent or not a number is missing, and never zero', () => {
  expect(figure({ series: 'a' }, 'a 1', 'b 1')).toEqual({ missing: 'the source has no a' });
  expect(figure({ series: 'a', labels: { x: '1' } }, '', 'a 1')).toEqual({
    missing: 'no series of a has those labels',
  });
  expect(figure({ series: 'a' }, '', 'a NaN')).toEqual({ missing: 'a is not a finite number' });
  expect(figure({ series: 'a', of: 'neighbour' }, '', 'a 1')).toEqual({
    missing: 'this trial has no neighbour pod',
  });
});

test('a new series counts from zero, and a reset, a restart or a lost series makes a lower bound', () => {
  const rule = { series: 'c_total' };
  expect(figure(rule, '', 'c_total 4')).toEqual(exactly(4));
  expect(figure(rule, 'c_total 9', 'c_total 4')).toEqual({ value: 4, lowerBound: true });
  const started = (at, count) => `process_start_time_seconds ${at}\nc_total ${count}`;
  expect(figure(rule, started(100, 3), started(160, 4))).toEqual({ value: 4, lowerBound: true });
  expect(figure(rule, started(100, 3), started(101, 4))).toEqual(exactly(1));
  expect(figure(rule, 'c_total{x="1"} 1\nc_total 1', 'c_total 3')).toEqual({ value: 2, lowerBound: true });
});

test('a sample from before the end of the trial is not used', () => {
  expect(figure({ series: 'c_total' }, 'c_total 1 1000', 'c_total 2 4999')).toMatchObject({ early: true });
  expect(figure({ series: 'c_total' }, 'c_total 1 1000', 'c_total 2 5000')).toEqual(exactly(1));
});

test("a histogram's label sets stay apart, and give the mean and percentiles of the trial alone", () => {
  const before = histogram({ start: [50, 50, 50, 20], stop: [0, 0, 5, 50] });
  const after = histogram({ start: [52, 60, 60, 34], stop: [0, 0, 7, 70] });
  const of = (op, rule = {}) => figure({ series: 'h', labels: op && { op }, ...rule }, before, after);
  expect(of('start')).toEqual(exactly(1.4));
  expect(of('stop')).toEqual(exactly(10));
  expect(of(undefined)).toEqual(exactly(34 / 12));
  expect(of('start', { series: 'h_count' })).toEqual(exactly(10));
  // The 5th of 10 is the 3rd of the 8 between 1 and 2.
  expect(of('start', { take: 'p50' })).toEqual(exactly(1.375));
  expect(of('stop', { take: 'p99' })).toEqual({ value: 2, lowerBound: true });
  expect(figure({ series: 'h' }, after, after)).toEqual({ missing: 'h observed nothing during the trial' });
});

test('a histogram is reset as a whole when one bucket falls', () => {
  const [before, after] = [histogram({ a: [5, 5, 5, 1] }), histogram({ a: [0, 8, 8, 12] })];
  expect(figure({ series: 'h_count' }, before, after)).toEqual({ value: 8, lowerBound: true });
  expect(figure({ series: 'h' }, before, after)).toEqual({ missing: 'h was reset during the trial' });
});

test("a pod's figure counts its container once, and no other pod", () => {
  const text = `c_total{namespace="bench",pod="pod-2",container=""} 11
c_total{namespace="bench",pod="pod-2",container="POD"} 1
c_total{namespace="bench",pod="pod-2",container="main"} 10
c_total{namespace="other",pod="pod-2",container="main"} 500
c_total{namespace="k8s.io",container_id="abc"} 7
net_total{pod_namespace="bench",pod_name="pod-2"} 3`;
  expect(figure({ series: 'c_total', of: 'workload' }, '', text)).toEqual(exactly(10));
  expect(figure({ series: 'net_total', of: 'workload' }, '', text)).toEqual(exactly(3));
  const containersById = new Map([['abc', WORKLOAD]]);
  const rule = { series: 'c_total', of: 'workload', labels: { namespace: 'k8s.io' } };
  expect(figure(rule, '', text, { containersById })).toEqual(exactly(7));
});

test("a device's series belong to the container that holds it, also when time-sliced or relabelled", () => {
  const rule = { series: 'j_total', of: 'workload' };
  const holding = (id) => ({ deviceLabel: 'uuid', resources: [{ ...WORKLOAD, devices: [{ ids: [id] }] }] });
  const [before, after] = [
    'j_total{uuid="a"} 100\nj_total{uuid="b"} 0',
    'j_total{uuid="a"} 103\nj_total{uuid="b"} 50',
  ];
  expect(figure(rule, before, after, holding('a'))).toEqual(exactly(3));
  expect(figure(rule, before, after, holding('b::1'))).toEqual(exactly(50));
  expect(figure(rule, before, after, holding('c'))).toEqual({
    missing: 'no series of j_total belongs to the workload',
  });
  const relabelled = 'j_total{uuid="a",namespace="bench",pod="pod-2"} 103';
  expect(figure(rule, before, relabelled, { deviceLabel: 'uuid' })).toEqual(exactly(3));
  expect(figure(rule, '', after, holding('a'))).toEqual({
    missing: 'the device had no j_total before the trial',
  });
});
