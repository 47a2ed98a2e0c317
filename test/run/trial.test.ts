import { expect, onTestFinished, test, vi } from 'vitest';
import { createCollector } from '../../src/collect/collectors.js';
import { PROBE_MARKER } from '../../src/pods/probe-record.js';
import { ProbeSession } from '../../src/pods/probe-session.js';
import { runTrial } from '../../src/run/trial.js';
import { STATIC } from '../support/node.js';
import { planOf } from '../support/plans.js';

const UNREAD =
  'signal oom_kills counted_cpu_s runqueue_wait_s migrations_count throttled_s throttled_periods_count cgroup_peak_bytes steal_s busy_s';
const COUNTED =
  'runs started_s wall_s cpu_s voluntary_switches_count involuntary_switches_count largest_process_bytes probe_cpu_s';
const MEASUREMENT = {
  ...Object.fromEntries(UNREAD.split(' ').map((name) => [name, null])),
  ...Object.fromEntries(COUNTED.split(' ').map((name) => [name, 1])),
  kind: 'measurement',
  exit_code: 0,
  each_busy_s: [1, 0],
  start_error: '',
  stopped: false,
};
const RIGHT_ANSWER = '{"time_s":1,"mop_per_s":1,"work_per_s":1,"verified":true}';

/** Stands in for a pod, to stage what a healthy node never does. */
function scriptedPod({ cpus, age_s = 0, requestedAtMs = 0, output = RIGHT_ANSWER, atEnd = {} }, endsOn) {
  const say = (record) =>
    probe.receiver.write(
      `${PROBE_MARKER}${JSON.stringify({ cpus, memory_nodes: '0', quota_cpus: 0, quota_period_ms: 100, seccomp: 0, ...record })}\n`,
    );
  const probe = new ProbeSession((command) => {
    if (command === '?') say({ kind: 'placement', age_s });
    if (command === 'g') probe.receiver.write(`${output}\n`);
    if (command === endsOn) say({ ...MEASUREMENT, stopped: command === 's', ...atEnd });
  });
  return { probes: { main: probe }, requestedAtMs };
}

/** A trial of two exclusive CPUs, on a node of four that reserves CPU 0. */
async function trialOf(workload, neighbour?) {
  const { experiment } = await planOf({
    variants: [STATIC],
    scenarios: [neighbour ? 'aggressor' : 'alone'],
  });
  const pods = [scriptedPod({ cpus: '2-3', ...workload }, 'g'), neighbour && scriptedPod(neighbour, 's')];
  const node = { launch: async (plan) => ({ ...pods.shift(), plan }) };
  const collectors = await Promise.all(experiment.collectors.map(createCollector));
  const { signal } = new AbortController();
  return runTrial(
    {
      node,
      variant: experiment.variants[0],
      case: experiment.cases[0],
      collectors,
      hide: String,
      podTimeoutMs: 60_000,
      signal,
    },
    1,
  );
}

test('a pod where it should be, beside a neighbour in the shared pool, is valid', async () => {
  expect((await trialOf({}, { cpus: '0-1' })).trial).toMatchObject({
    status: 'ok',
    placement: { cpus: '2-3', exclusive: true, busySeconds: [1, 0] },
    missing: { steal_s: '/proc/stat could not be read' },
  });
});

test.each([
  ['loses its pinning while it runs', { atEnd: { cpus: '0-3' } }, undefined, 'changed from 2-3 to 0-3'],
  ['gets a quota while it runs', { atEnd: { quota_cpus: 2 } }, undefined, 'CFS quota changed'],
  [
    'shares a CPU with another container',
    {},
    { cpus: '0-1', atEnd: { cpus: '0-1,3' } },
    'but it ran on CPUs 0-1,3',
  ],
  ['leaves a CPU in neither pool', {}, { cpus: '0-1', atEnd: { cpus: '0' } }, 'CPUs 1 have leaked'],
  [
    'has a wrong checksum',
    { output: '{"verified":false,"reason":"bad checksum"}' },
    undefined,
    'bad checksum',
  ],
])('a trial that %s is invalid', async (_, workload, neighbour, reason) => {
  expect((await trialOf(workload, neighbour)).trial).toMatchObject({
    status: 'invalid',
    reason: expect.stringContaining(reason),
  });
});

test('a workload that exits with 137 keeps its code and its log', async () => {
  expect(await trialOf({ output: 'loading\nKilled', atEnd: { exit_code: 137 } })).toMatchObject({
    trial: { status: 'failed', reason: 'it exited with code 137: Killed' },
    files: { log: 'loading\nKilled\n' },
  });
});

test('output past 8 MiB fails the trial', async () => {
  const { trial } = await trialOf({ output: 'x'.repeat(8 * 2 ** 20) });
  expect(trial).toMatchObject({ status: 'failed', reason: 'it printed more than 8 MiB' });
});

test('a start is timed to the millisecond across a second, and a negative time is missing with a reason', async () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(1200);
  onTestFinished(() => clock.mockRestore());
  expect((await trialOf({ requestedAtMs: 900, age_s: 0.05 })).trial.metrics.pod_start_s).toBe(0.25);
  const { metrics, missing } = (await trialOf({ requestedAtMs: 900, age_s: 0.5 })).trial;
  expect([metrics.pod_start_s, missing.pod_start_s]).toEqual([
    undefined,
    "the node's clock runs faster than ours",
  ]);
});
