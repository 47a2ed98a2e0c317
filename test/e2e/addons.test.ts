import { readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadJob } from '../../src/job/load.js';
import { planJob } from '../../src/run/planning.js';
import { buildLayer } from '../../src/workload/image/layer.js';
import { writeImage } from '../../src/workload/image/oci.js';
import { CRD, daemonSet, objectOf, RBAC, SECRET, SECRET_VALUE, tuning, yamlOf } from '../support/addons.js';
import { withBenchOf } from '../support/bench.js';
import { nodebench, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { needProgram } from '../support/images.js';
import { hostState, requireNode, TINY_WORKLOAD } from '../support/node.js';
import { loopbackRegistry } from '../support/registry.js';
import { NATIVE } from '../workload/fixtures.js';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const TUNING = '/apis/example.test/v1/tunings/main';
const STAY = 'trap exit TERM; sleep 1000 & wait';
const JOB = {
  kubelet: { cpuManagerPolicy: 'static', cpuManagerReconcilePeriod: '1s' },
  workloads: [TINY_WORKLOAD],
  rounds: 1,
};

const shell = (script) => ['/busybox', 'sh', '-c', script];

async function busyboxArchive(context) {
  const layers = [await buildLayer({ '/busybox': needProgram(context, 'busybox', 'busybox-static') })];
  return (await writeImage('busybox', NATIVE, { config: {}, layers })).archive.path;
}

/** It reaches the API server, then prints its version and its account's token. */
function agent(version, image) {
  const reach = 'nc -w 1 $KUBERNETES_SERVICE_HOST $KUBERNETES_SERVICE_PORT -e true';
  const command = shell(`${reach} && echo ${version} $(cat ${ACCOUNT}/token); ${STAY}`);
  return daemonSet(
    { image, command, resources: { requests: { cpu: '50m' } } },
    { serviceAccountName: 'agent' },
  );
}

function statusAs(token, kubeconfig, path) {
  const { server, 'certificate-authority-data': ca } = JSON.parse(kubeconfig).clusters[0].cluster;
  const options = { ca: Buffer.from(ca, 'base64'), headers: { authorization: `Bearer ${token}` } };
  return new Promise((resolve, reject) =>
    request(server + path, options, (response) => resolve(response.resume().statusCode))
      .on('error', reject)
      .end(),
  );
}

test('each variant has its own add-ons, ready and off the exclusive CPUs, and nothing of the one before', async (context) => {
  await requireNode(context);
  const archive = await busyboxArchive(context);
  const { host, push } = await loopbackRegistry(context);
  await push(archive, 'copies/agent:2');
  const namespace = objectOf('v1', 'Namespace', 'tools');
  const { template, selector } = daemonSet({ command: shell(STAY) }).spec;
  const folder = folderWith({
    // Each object stands before what it depends on.
    'v1.yaml': yamlOf(tuning(1), agent('one', 'example.test/agent:1'), ...RBAC, CRD, SECRET),
    'v2.yaml': yamlOf(
      tuning(2),
      agent('two', 'example.test/agent:2'),
      objectOf('apps/v1', 'Deployment', 'helper', { spec: { template, selector } }, 'tools'),
      ...RBAC,
      CRD,
      namespace,
    ),
    'channel.yaml': {
      versions: [1, 2].map((n) => ({ version: `${n}.0.0`, kubernetes: '>=1.30', manifests: `v${n}.yaml` })),
    },
    'job.yaml': {
      ...JOB,
      addonImages: {
        archives: { 'example.test/agent:1': archive },
        mirrors: { 'example.test': `${host}/copies` },
      },
      variants: [
        { name: 'v1', addons: [{ name: 'agent', channel: 'channel.yaml', version: '1.0.0' }] },
        { name: 'v2', addons: [{ name: 'agent', channel: 'channel.yaml' }] },
        { name: 'without' },
      ],
    },
  });

  await withBenchOf(
    join(folder, 'job.yaml'),
    async ({ variants: [v1, v2, without], cases, activate, signal }) => {
      const node = await activate(v1);
      const { client, runOnNode, kubeconfig, proveAddons } = node.cluster;
      const pods = async () => (await client.json('/api/v1/pods')).items.map(({ metadata }) => metadata);
      const agentPath = async () =>
        `/api/v1/namespaces/kube-system/pods/${(await pods()).find(({ name }) => name.startsWith('agent-')).name}`;
      const agentSays = async () => (await client.text(`${await agentPath()}/log`)).trim().split(' ');
      const isGone = (path) => expect(client.text(path)).rejects.toMatchObject({ status: 404 });
      const cpusOf = async (program) => {
        const script = `for p in $(grep -l '^${program}' /proc/[0-9]*/comm); do grep Cpus_allowed_list \${p%comm}status; done`;
        return [...new Set((await runOnNode(['sh', '-c', script])).stdout.match(/[\d,-]+$/gm))];
      };

      await expect.poll(agentSays).toEqual(['one', expect.any(String)]);
      const [, token] = await agentSays();
      expect(await client.json(TUNING)).toMatchObject({
        level: 1,
        metadata: { managedFields: [{ manager: 'nodebench', operation: 'Apply' }] },
      });
      expect(await statusAs(token, kubeconfig, TUNING)).toBe(200);
      expect(await statusAs(token, kubeconfig, '/api/v1/secrets')).toBe(403);
      const reserved = await cpusOf('kube-apiserver');
      expect([await cpusOf('kube-controller'), await cpusOf('kube-scheduler')]).toEqual([reserved, reserved]);

      const shared = await cpusOf('busybox\\|sleep');
      const held = await node.launch(cases[0].plans.v1.pods[0], signal);
      await proveAddons((await held.probes.main.askPlacement()).cpus, signal);
      const shrunken = await cpusOf('busybox\\|sleep');
      expect(shrunken).toHaveLength(1);
      expect(shrunken).not.toEqual(shared);
      await node.clear(signal);

      await activate(v2);
      await expect.poll(agentSays).toEqual(['two', expect.any(String)]);
      expect((await pods()).map((pod) => pod.namespace)).toEqual(['kube-system', 'tools']);
      expect(await client.json(TUNING)).toMatchObject({ level: 2 });
      await isGone('/api/v1/namespaces/kube-system/secrets/login');
      await proveAddons([], signal);
      await client.remove(await agentPath());
      await expect
        .poll(() => proveAddons([], signal).catch((fault) => fault), { timeout: 10_000 })
        .toMatchObject({ status: 'invalid', kind: 'addon' });

      await activate(without);
      expect(await pods()).toEqual([]);
      expect(await cpusOf('busybox\\|sleep')).toEqual([]);
      await isGone('/apis/apiextensions.k8s.io/v1/customresourcedefinitions/tunings.example.test');
      await isGone('/apis/rbac.authorization.k8s.io/v1/clusterroles/agent');
      await isGone('/api/v1/namespaces/tools');
    },
  );
});

test('an add-on that never becomes ready ends the run, which keeps its trials and no secret', async (context) => {
  await requireNode(context);
  const env = [{ name: 'PASSWORD', valueFrom: { secretKeyRef: { name: 'login', key: 'password' } } }];
  const broken = {
    env,
    command: shell(`echo cannot log in with $PASSWORD; ${STAY}`),
    readinessProbe: { exec: { command: shell('false') } },
  };
  const folder = folderWith({
    'good.yaml': yamlOf(daemonSet({ command: shell(STAY), resources: { requests: { cpu: '50m' } } })),
    'broken.yaml': yamlOf(daemonSet(broken), SECRET),
    'job.yaml': {
      ...JOB,
      scenarios: ['aggressor'],
      addonImages: { archives: { 'example.test/agent:1': await busyboxArchive(context) } },
      addons: [{ name: 'agent', manifests: 'good.yaml', version: 'old' }],
      variants: [
        { name: 'good' },
        {
          name: 'broken',
          addons: [{ name: 'agent', manifests: 'broken.yaml', version: 'new', timeout: '4s' }],
        },
      ],
    },
  });
  const [job, out] = [join(folder, 'job.yaml'), join(folder, 'out')];
  let seed = 0;
  while ((await planJob(await loadJob(job, { seed }))).schedule[0].variants[0].name !== 'good') seed++;
  const before = hostState();

  const { exitCode, stderr } = await nodebench(['run', job, '--seed', `${seed}`, '--out', out]);
  expect(stderr).toMatch(
    /Add-on agent \(new\) was not ready after 4s: DaemonSet kube-system\/agent has 0 of 1 pods ready\. Pod \S+ container main runs, but is not ready/,
  );
  expect(stderr).toContain('cannot log in with (hidden)');
  expect(exitCode).toBe(3);
  expect(readTrials(out)).toMatchObject([{ variant: 'good', status: 'ok', placement: { exclusive: true } }]);
  expect(readRun(out)).toMatchObject({
    status: 'incomplete',
    variants: [{ addons: { agent: { version: 'old' } } }, { addons: { agent: { version: 'new' } } }],
    fingerprint: { components: { 'kube-controller-manager': {}, 'kube-scheduler': {} } },
  });
  expect(readFileSync(join(out, 'report.html'), 'utf8')).toContain('add-on agent of good');
  const files = readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const everything = stderr + files.map((file) => readFileSync(join(file.parentPath, file.name))).join('');
  expect(everything).not.toContain(SECRET_VALUE);
  expect(everything).not.toContain(btoa(SECRET_VALUE));
  expect(hostState()).toBe(before);
});
