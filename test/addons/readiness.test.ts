import { expect, test } from 'vitest';
import { awaitVacated, addonProblem } from '../../src/addons/proof.js';
import { shortfallOf } from '../../src/addons/readiness.js';
import { objectOf } from '../support/addons.js';

const conditions = (type, status = 'True') => ({ conditions: [{ type, status, message: 'why' }] });

const podWith = (containerID, status = {}) => ({
  metadata: { name: 'agent', namespace: 'tools', uid: '1' },
  status: {
    phase: 'Running',
    ...conditions('Ready'),
    containerStatuses: [{ name: 'main', containerID, ready: true, state: { running: {} } }],
    ...status,
  },
});

test.each([
  ['apps/v1', 'DaemonSet', {}, { problem: 'has 0 of 1 pods ready' }],
  [
    'apps/v1',
    'DaemonSet',
    { observedGeneration: 1, desiredNumberScheduled: 0 },
    { problem: expect.stringContaining('no pod for this node') },
  ],
  ['apps/v1', 'Deployment', { readyReplicas: 1 }, { problem: 'has 1 of 2 pods ready' }],
  ['apps/v1', 'StatefulSet', { readyReplicas: 2 }, undefined],
  ['batch/v1', 'Job', { active: 1 }, { problem: 'is not Complete' }],
  ['batch/v1', 'Job', conditions('Failed'), { problem: 'failed (why)', final: true }],
  ['v1', 'Pod', { phase: 'Succeeded' }, undefined],
  ['example.test/v1', 'Job', {}, undefined],
  ['example.test/v1', 'Tuning', conditions('Ready', 'False'), { problem: 'is not Ready (why)' }],
])('a %s %s with status %j falls short by %j', (apiVersion, kind, status, expected) => {
  expect(shortfallOf(objectOf(apiVersion, kind, 'agent', { spec: { replicas: 2 }, status }))).toEqual(
    expected,
  );
});

test('an add-on pod that went, restarted or crashed is a problem', () => {
  const problem = (...now) => addonProblem([podWith('containerd://a')], now);
  const killed = {
    name: 'main',
    ready: false,
    state: { terminated: { exitCode: 137, reason: 'OOMKilled' } },
  };
  expect(problem(podWith('containerd://a'))).toBeUndefined();
  expect(problem()).toBe('add-on pod tools/agent is gone');
  expect(problem(podWith('containerd://b'))).toBe('add-on pod tools/agent has restarted');
  expect(problem(podWith('', { ...conditions('Ready', 'False'), containerStatuses: [killed] }))).toMatch(
    /exit code 137: OOMKilled/,
  );
});

test('an add-on that stays on the exclusive CPUs fails the placement proof', async () => {
  const shell = { call: async () => '0-3' };
  const limits = { timeoutMs: 50, signal: new AbortController().signal };
  await expect(awaitVacated(shell, [podWith('containerd://a')], [2, 3], limits)).rejects.toMatchObject({
    kind: 'placement',
    message: 'an add-on stayed on its exclusive CPUs 2-3',
  });
});
