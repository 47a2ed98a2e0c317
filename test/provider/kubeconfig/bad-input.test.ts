import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { planJob } from '../../../src/run/planning.js';
import { folderWith } from '../../support/folder.js';
import { portOf } from '../../support/loopback.js';
import { refusalOf } from '../../support/plans.js';
import { jobOf, TARGET } from './fixtures.js';

afterEach(() => vi.unstubAllEnvs());

const configFor = (server) => ({
  clusters: [{ name: 'lab', cluster: { server } }],
  users: [{ name: 'me', user: { token: 'hunter2' } }],
  contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'me' } }],
  'current-context': 'lab',
});

function plan(keys, config: unknown = configFor('http://127.0.0.1')) {
  const folder = folderWith({ config, 'root/file': '' });
  vi.stubEnv('KUBECONFIG', join(folder, 'config'));
  vi.stubEnv('KUBERNETES_SERVICE_HOST', '');
  return planJob(jobOf(keys, join(folder, 'job.yaml')));
}

test.each([
  [{ provider: 'kubeconfig' }, 'no default cluster is assumed'],
  [{ ...TARGET, context: undefined }, 'its current one is never assumed. Its contexts are: lab.'],
  [{ ...TARGET, context: 'prod' }, 'has no context prod. Its contexts are: lab.'],
  [{ ...TARGET, path: 'absent' }, 'absent does not exist'],
  [{ ...TARGET, path: 'root' }, 'cannot be read as a kubeconfig'],
  [{ ...TARGET, inCluster: true }, 'instead of `path` and `context`'],
  [{ provider: 'kubeconfig', inCluster: true }, 'not a pod with a service account token'],
  [{ ...TARGET, namespace: '../nodes' }, 'lower-case letters'],
  [TARGET, 'no cluster with an https:// address'],
])('the target %j is refused, whatever the environment names', async (target, message) => {
  expect(await refusalOf(() => plan({ target }))).toContain(message);
});

test('a damaged kubeconfig is named without quoting its secrets', async () => {
  const refusal = await refusalOf(() => plan({}, 'users:\n- user: {token: hunter2\n  x: ['));
  expect(refusal).toContain('cannot be read as a kubeconfig');
  expect(refusal).not.toContain('hunter2');
});

test('a server that hangs up is reported with its address', async () => {
  const address = `https://127.0.0.1:${await portOf(createServer((socket) => socket.destroy()))}`;
  await expect(plan({}, configFor(address))).rejects.toThrow(`Cannot use the cluster at ${address}.`);
});

test.each([
  [{ variants: [{ name: 'a', kubeletBinary: 'config' }] }, 'changes no kubelet'],
  [{ workloads: [{ name: 'w', rootfs: 'root', command: ['/file'] }] }, 'comes from a local rootfs'],
  [{ workloads: [{ name: 'npb-cg', files: { '/f': 'config' } }] }, 'adds local files'],
  [{ workloads: [{ name: 'w', image: 'nodebench.local/w' }] }, 'is in no registry'],
  [
    { scenarios: ['colocated'], workloads: [{ name: 'npb-cg', neighbour: { name: 'n', rootfs: 'root' } }] },
    'n cannot reach',
  ],
])('a job that needs more is refused before the cluster is asked (%#)', async (keys, message) => {
  expect(await refusalOf(() => plan(keys))).toContain(message);
});
