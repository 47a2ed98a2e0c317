import { expect, test } from 'vitest';
import { Timeline } from '../../src/cluster/timeline.js';
import { outputInSlices, recordInSlices } from '../../src/collect/frozen-time.js';
import { parseOutput } from '../../src/workload/output.js';

const RECORD = { started_s: 10.5, wall_s: 4, cpus: [1] };
const RULES = {
  metrics: { time_s: { unit: 's' }, rate: { unit: 'ops/s' }, p99_ms: { unit: 'ms' }, loss: { unit: 'nats' } },
  timed: ['time_s', 'rate'],
};

/** Thawed in every other second from 8 to 15, with 10 ticks of steal each time. */
function everyOtherSecond() {
  const timeline = new Timeline();
  for (const from of [8, 10, 12, 14]) {
    timeline.thawed(from);
    timeline.frozen(from + 1, ['0:5:0:0', '1:80:2:10']);
  }
  return timeline;
}

function outputWith(ends) {
  const printed = JSON.stringify({ time_s: 3, rate: 100, p99_ms: 50, loss: 0.5, ...ends });
  return outputInSlices(parseOutput(RULES, printed), RULES, RECORD, everyOtherSecond());
}

test("the probe's figures count only its own slices, on its own CPUs", () => {
  expect(recordInSlices(RECORD, everyOtherSecond())).toMatchObject({
    wall_s: 2,
    busy_s: expect.closeTo(2.46),
    each_busy_s: [2.46],
    steal_s: expect.closeTo(0.3),
  });
});

test('a timed part gives its times and rates, and other timings are missing', () => {
  const { metrics, missing, metricProblem } = outputWith({ timed_from_s: 11, timed_until_s: 14 });
  expect(metrics).toEqual({ time_s: expect.closeTo(1), rate: expect.closeTo(300), loss: 0.5 });
  expect([Object.keys(missing), metricProblem]).toEqual([['p99_ms'], undefined]);
});

test.each([
  ['no ends', {}],
  ['ends on another clock', { timed_from_s: 1.7e9, timed_until_s: 1.7e9 + 3 }],
  ['ends in the wrong order', { timed_from_s: 14, timed_until_s: 11 }],
])('with %s, no timing is believed', (_, ends) => {
  const { metrics, metricProblem } = outputWith(ends);
  expect(metrics).toEqual({ loss: 0.5 });
  expect(metricProblem).toContain('CLOCK_MONOTONIC');
});
