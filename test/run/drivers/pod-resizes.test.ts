import { expect, test, vi } from 'vitest';
import { clock } from './simulated-clock.js';
import { simulatedTrial } from './simulated-node.js';

const sightings = vi.hoisted(() => new Map());
vi.mock('node:timers/promises', () => import('./simulated-clock.js'));
vi.mock('../../../src/kube/pod-watch.js', () => ({
  PodWatch: class {
    reconnects = 0;
    async start() {}
    stop() {}
    until = async (name, decide) => decide(sightings.get(name));
  },
}));

const RAISED = { cpu: `750 ${64 * 2 ** 20}`, memory: `500 ${96 * 2 ** 20}` };

/** A node whose cgroups show `written` this long after a patch, and whose kubelet reports it later still. */
function trialOn({ resource = 'cpu', writeMs = 30, reportMs = 500, written = RAISED[resource] } = {}) {
  const logs = new Map();
  const text = async (path, { method, body }) => {
    const [, name] = /pods\/([^/]+)/.exec(path);
    if (method !== 'PATCH') return logs.get(name);
    logs.set(
      name,
      `${clock.onNode(0)} 500 ${64 * 2 ** 20}\n${clock.onNode(clock.nowMs + writeMs)} ${written}\n`,
    );
    const status = { phase: 'Running', containerStatuses: body.spec.containers };
    sightings.set(name, { pod: { status }, seenAtMs: (clock.nowMs += reportMs) });
    return '';
  };
  return simulatedTrial({ name: 'pod-resize', params: { resource } }, { client: { text } });
}

test.each([
  ['cpu', 30, 500],
  ['cpu', 130, 500],
  ['memory', 30, 900],
])(
  'a %s limit that is written after %i ms and reported after %i is timed so',
  async (resource, writeMs, reportMs) => {
    const { metrics } = await trialOn({ resource, writeMs, reportMs });
    for (const rank of ['p50', 'p90', 'p99', 'max'])
      expect(metrics[`resize_${rank}_ms`]).toBeCloseTo(writeMs, 1);
    expect(metrics.resize_reported_p50_ms).toBeCloseTo(reportMs, 1);
  },
);

test.each([
  ['the other limit changed', { written: RAISED.memory }, 'never showed it'],
  ['it had the limit all along', { writeMs: -50 }, 'showed it before it was asked for'],
])("the kubelet's word is not enough when %s", async (_, node, shown) => {
  expect(await trialOn(node)).toMatchObject({
    status: 'invalid',
    reason: `the kubelet reported a cpu limit of 750m, and the cgroup ${shown}`,
  });
});
