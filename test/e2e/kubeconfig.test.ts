import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { packagePath } from '../../src/base/package.js';
import { inspectMachine } from '../../src/host/inspect.js';
import { localHost } from '../../src/host/local.js';
import { KubeClient } from '../../src/kube/client.js';
import { CLI, nodebench, printed, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { requireNode, STATIC, TINY_WORKLOAD } from '../support/node.js';

const IN_NAMESPACE = '/api/v1/namespaces/nodebench';
const LEASES = '/apis/coordination.k8s.io/v1/namespaces/nodebench/leases';
const ON_NODE = { name: 'a', nodeSelector: { 'kubernetes.io/hostname': 'nodebench' } };
const AS_ACCOUNT = { provider: 'kubeconfig', path: 'account', context: 'nodebench', namespace: 'nodebench' };
const PATIENTLY = { timeout: 60_000, interval: 200 };

// Three ConfigMaps' worth, which gives the right answer only if every piece arrives in order.
const LARGE_PROGRAM = `
static const volatile char table[2 << 20] = {[0] = 1, [1 << 20] = 2, [(2 << 20) - 1] = 3};
int main(void) { return !(table[0] == 1 && table[1 << 20] == 2 && table[(2 << 20) - 1] == 3); }`;

async function holdCluster(folder) {
  const up = nodebench(['up', 'up.yaml', '--kubeconfig', 'admin'], { cwd: folder });
  const client = printed(up.stdout, /KUBECONFIG/).then(
    () => new KubeClient({ path: join(folder, 'admin') }, 60_000),
    async () => Promise.reject(new Error((await up).stderr)),
  );
  onTestFinished(async () => {
    up.kill('SIGINT');
    await up;
  });
  return client;
}

/** Applies the shipped RBAC, and writes a kubeconfig that holds nothing but its account's token. */
async function grantAccount(admin, folder) {
  for (const document of parseAllDocuments(readFileSync(packagePath('jobs/ci/rbac.yaml'), 'utf8'))) {
    const body = document.toJS();
    const { name, namespace } = body.metadata;
    const group = body.apiVersion === 'v1' ? '/api/v1' : `/apis/${body.apiVersion}`;
    const path = `${group}${namespace ? `/namespaces/${namespace}` : ''}/${body.kind.toLowerCase()}s/${name}`;
    await admin.text(`${path}?fieldManager=test`, {
      method: 'PATCH',
      contentType: 'application/apply-patch+yaml',
      body,
    });
  }
  const { status } = await admin.json(`${IN_NAMESPACE}/serviceaccounts/nodebench/token`, {
    method: 'POST',
    body: { spec: {} },
  });
  const config = JSON.parse(readFileSync(join(folder, 'admin'), 'utf8'));
  const writeAs = (file, token) =>
    writeFileSync(
      join(folder, file),
      stringify({ ...config, users: [{ name: 'nodebench', user: { token } }] }),
    );
  writeAs('account', status.token);
  writeAs('stranger', 'expired');
  writeFileSync(join(folder, 'token'), status.token);
  writeFileSync(join(folder, 'ca.crt'), config.clusters[0].cluster['certificate-authority-data'], 'base64');
  return status.token;
}

async function pauseImage(admin) {
  const { status } = await admin.json('/api/v1/nodes/nodebench');
  const image = status.images.flatMap(({ names }) => names).find((name) => name.includes('/pause:'));
  expect(image).toBeDefined();
  return image;
}

test('an existing cluster is measured with the shipped RBAC, and left as it was', async (context) => {
  await requireNode(context);
  const folder = folderWith({
    'up.yaml': { kubelet: { kubeReserved: { cpu: '100m' } }, variants: [STATIC], workloads: [TINY_WORKLOAD] },
    'large.c': LARGE_PROGRAM,
  });
  const admin = await holdCluster(folder);
  const token = await grantAccount(admin, folder);
  const names = async (path) => (await admin.json(path)).items.map(({ metadata }) => metadata.name);
  const command = (verb, name, job) => {
    const whole = {
      target: AS_ACCOUNT,
      rounds: 1,
      variants: [ON_NODE],
      scenarios: ['aggressor'],
      workloads: [TINY_WORKLOAD],
      ...job,
    };
    writeFileSync(join(folder, `${name}.yaml`), stringify(whole));
    const options = { cwd: folder, env: { XDG_STATE_HOME: folder } };
    return nodebench([verb, `${name}.yaml`, ...(verb === 'run' ? ['--out', name] : [])], options);
  };

  // Someone else's pod takes CPU that the aggressor must not ask for. A killed run has left its hold.
  const image = await vi.waitFor(() => pauseImage(admin), PATIENTLY);
  const post = (path, body) => admin.text(path, { method: 'POST', body });
  const containers = [{ name: 'main', image, resources: { requests: { cpu: '300m' } } }];
  await post(`${IN_NAMESPACE}/pods`, {
    metadata: { name: 'bystander' },
    spec: { nodeName: 'nodebench', containers },
  });
  await post(LEASES, { metadata: { name: 'nodebench' }, spec: { renewTime: '2020-01-01T00:00:00.000000Z' } });

  const first = command('run', 'first', {
    workloads: [TINY_WORKLOAD, { name: 'pod-startup', params: { pods: 1 } }],
  });
  await printed(first.stderr, /Looking at node/);
  const rival = await command('run', 'rival', {});
  expect(rival).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining('Another run is using namespace nodebench'),
  });
  expect(await first).toMatchObject({ exitCode: 0 });

  // The job says nothing of the policy: the proofs come from the node.
  const trials = readTrials(join(folder, 'first'));
  expect(trials.map(({ status, reason }) => reason ?? status)).toEqual(['ok', 'ok']);
  const { placement, neighbour } = trials.find(({ workload }) => workload === 'npb-cg');
  expect(placement.exclusive).toBe(true);
  expect(neighbour.cpus).not.toBe(placement.cpus);
  const run = readRun(join(folder, 'first'));
  expect(run.variants[0].kubelet).toMatchObject({
    cpuManagerPolicy: 'static',
    kubeReserved: { cpu: '100m' },
  });
  expect(run.fingerprint.machine).toEqual(await inspectMachine(localHost));
  expect(JSON.stringify(run)).not.toContain(token);
  expect(await names(`${IN_NAMESPACE}/pods`)).toEqual(['bystander']);
  expect(await names(`${IN_NAMESPACE}/configmaps`)).toEqual([]);
  expect(await names(LEASES)).toEqual([]);

  const refusals = [
    [
      { variants: [{ name: 'a', kubelet: { cpuManagerPolicy: 'none' } }] },
      2,
      'asks for cpuManagerPolicy "none", and node nodebench has "static"',
    ],
    [{ target: { ...AS_ACCOUNT, namespace: undefined } }, 3, 'create, delete namespaces'],
    [{ target: { ...AS_ACCOUNT, path: 'stranger' } }, 3, 'does not accept these credentials'],
  ];
  for (const [job, exitCode, message] of refusals)
    expect(await command('plan', 'refused', job)).toMatchObject({
      exitCode,
      stderr: expect.stringContaining(message),
    });

  // As in a pod: the token is where the kubelet mounts it, in a mount namespace of our own.
  const inCluster = { provider: 'kubeconfig', inCluster: true, namespace: 'nodebench' };
  writeFileSync(
    join(folder, 'pod.yaml'),
    stringify({ target: inCluster, variants: [ON_NODE], workloads: [TINY_WORKLOAD] }),
  );
  const script = `mount -t tmpfs test /var/run; secrets=/var/run/secrets/kubernetes.io/serviceaccount
    mkdir -p $secrets; cp token ca.crt $secrets
    KUBERNETES_SERVICE_HOST=127.0.0.1 KUBERNETES_SERVICE_PORT=${new URL(admin.server).port} exec "$@"`;
  const [program, ...args] = [
    ...(await localHost.rootPrefix()),
    'unshare',
    '--mount',
    'sh',
    '-ec',
    script,
    'sh',
  ];
  const planned = await execa(program, [...args, process.execPath, CLI, 'plan', 'pod.yaml'], { cwd: folder });
  expect(planned.stdout).toContain('a: must have 1 exclusive CPU, chosen from CPU');

  // With more rights, a run makes a namespace of its own.
  await execa('cc', ['-static', '-o', 'large', 'large.c'], { cwd: folder });
  const own = await command('run', 'own', {
    target: { provider: 'kubeconfig', path: 'admin', context: 'nodebench', baseImage: image },
    scenarios: ['alone'],
    workloads: [{ name: 'large', binary: 'large', cpus: 1 }],
  });
  expect(own).toMatchObject({ exitCode: 0 });
  expect(readTrials(join(folder, 'own'))).toMatchObject([{ status: 'ok' }]);
  const [namespace] = /nodebench-[0-9a-f]{8}/.exec(own.stderr);
  expect((await admin.json(`/api/v1/namespaces/${namespace}`)).status.phase).toBe('Terminating');
  expect(await names(`/api/v1/namespaces/${namespace}/configmaps`)).toEqual([]);
  expect(readdirSync(join(folder, 'nodebench/journal'))).toEqual([]);
  admin.close();
});
