import { mean } from 'simple-statistics';
import { expect, test, vi } from 'vitest';
import { clock } from './simulated-clock.js';
import { simulatedTrial } from './simulated-node.js';

const records = vi.hoisted(() => new Map());
vi.mock('node:timers/promises', () => import('./simulated-clock.js'));
vi.mock('../../../src/cluster/sandboxes.js', () => ({
  Sandboxes: class {
    startTimes = async () => records;
    close() {}
  },
}));

/** A node that takes this long for each phase, and reports a pod at its next relist. */
function trialOn(
  { kubelet = 20, sandbox = 200, container = 80, params = {}, spoil, ...cluster } = {},
  round?,
) {
  const launch = ({ name }) => {
    records.set(name, {
      sandboxCreatedMs: clock.onNode((clock.nowMs += kubelet)),
      containerCreatedMs: clock.onNode((clock.nowMs += sandbox)),
      containerStartedMs: clock.onNode((clock.nowMs += container)),
    });
    clock.nowMs = Math.ceil(clock.nowMs / 1000) * 1000;
    spoil?.(name);
  };
  return simulatedTrial({ name: 'pod-startup', params }, { launch, connectToSocket() {}, ...cluster }, round);
}

async function meanOverRounds(metric, node) {
  const values = [];
  for (let round = 1; round <= 8; round++) values.push((await trialOn(node, round)).metrics[metric]);
  return mean(values);
}

test.each(['kubelet', 'sandbox', 'container'])(
  '100 ms more in the %s phase shows there, and in no other',
  async (phase) => {
    const usual = { kubelet: 20, sandbox: 200, container: 80 };
    const slow = { ...usual, [phase]: usual[phase] + 100 };
    const { metrics } = await trialOn(slow);
    for (const [name, ms] of Object.entries(slow)) expect(metrics[`phase_${name}_ms`]).toBeCloseTo(ms, 1);
    for (const rank of ['p50', 'p90', 'p99', 'max'])
      expect(metrics[`container_start_${rank}_ms`]).toBeCloseTo(400, 1);
  },
);

test('the four phases add up to the mean start, which leaves out the pauses', async () => {
  const { metrics } = await trialOn();
  const { phase_kubelet_ms, phase_sandbox_ms, phase_container_ms, phase_report_ms, pods_per_s } = metrics;
  expect(phase_kubelet_ms + phase_sandbox_ms + phase_container_ms + phase_report_ms).toBeCloseTo(
    1000 / pods_per_s,
    1,
  );
  expect(Math.abs(phase_report_ms - 500)).toBeLessThanOrEqual(100);
});

test.each([
  [100, 5],
  [400, 3],
])('a start that is %i ms slower moves pod_start_p50_ms by that, with %i pods', async (delayMs, pods) => {
  const shiftWith = async (params) =>
    (await meanOverRounds('pod_start_p50_ms', { params, sandbox: 200 + delayMs })) -
    (await meanOverRounds('pod_start_p50_ms', { params }));
  expect(Math.abs((await shiftWith({ pods })) - delayMs)).toBeLessThan(delayMs / 4);
  // In step with the relist, the same delay is hidden.
  expect(await shiftWith({ pods, spread: '0s' })).toBe(0);
});

test('both sides of a pair get the same pauses, and the next round others', async () => {
  const [one, other, next] = [await trialOn({}, 3), await trialOn({}, 3), await trialOn({}, 4)];
  expect(other.metrics).toEqual(one.metrics);
  expect(next.metrics.pod_start_p50_ms).not.toBeCloseTo(one.metrics.pod_start_p50_ms);
});

test("without the runtime's socket its metrics are missing, with the reason", async () => {
  const { status, metrics, missing } = await trialOn({ connectToSocket: undefined });
  expect([status, metrics.pod_start_p50_ms > 0]).toEqual(['ok', true]);
  expect([missing.container_start_p50_ms, missing.phase_sandbox_ms]).toEqual(
    Array(2).fill("this provider cannot see the runtime's records"),
  );
});

test.each([
  ['no record of a pod', (name) => records.delete(name), 'no record of a single start of pod-2'],
  ['a container that never started', (name) => (records.get(name).containerStartedMs = NaN), 'out of order'],
  ['a start after its report', (name) => (records.get(name).containerStartedMs += 2000), 'out of order'],
  ['a clock that is set', () => (clock.stepMs = 250), "the node's clock was set by 250 ms"],
])('a trial with %s is invalid', async (_, spoil, reason) => {
  expect(await trialOn({ spoil })).toMatchObject({
    status: 'invalid',
    reason: expect.stringContaining(reason),
  });
});

test('a start that nodebench slept through is no pod latency', async () => {
  expect(await trialOn({ spoil: () => process.emit('SIGCONT') })).toMatchObject({
    status: 'invalid',
    cause: 'disturbed',
  });
});

test.each([
  [5, '1s'],
  [5, '5s'],
  [4, '2s'],
  [6, '4s'],
])('%i pods spread over %s meet the relist at every part of its period', async (pods, spread) => {
  for (const round of [1, 2, 3]) {
    const { metrics } = await trialOn({ params: { pods, spread } }, round);
    expect(Math.abs(metrics.phase_report_ms - 500)).toBeLessThanOrEqual(500 / pods);
  }
});
