import { join } from 'node:path';
import { expect, test } from 'vitest';
import { renderPlan } from '../../src/plan/render.js';
import { folderWith } from '../support/folder.js';
import { NODE_FILES } from '../support/kubelet-files.js';
import { NONE } from '../support/node.js';
import { configsOf, machineWith, planOf, refusalOf } from '../support/plans.js';

const V1 = machineWith({ cgroupVersion: 1 });
const gate = (name) => ({ kubelet: { featureGates: { [name]: true } } });
const against = (keys, job = {}) => ({ variants: [{ name: 'a' }, { name: 'b', ...keys }], ...job });
const fileWith = (content) => join(folderWith({ config: content }), 'config');
const featuresIn = ({ experiment }) => experiment.variants.at(-1).features;
const messagesOf = ({ warnings }, code) =>
  warnings.filter((each) => each.code === code).map(({ message }) => message);
const SWAP = { kubelet: { memorySwap: { swapBehavior: 'LimitedSwap' } } };
const OWN_USERS = { pod: { hostUsers: false }, runtime: { containerd: '2.1' } };

test.each([
  [gate('MemoryQoS'), V1, 'MemoryQoS in variant b cannot act: the node has cgroup v1'],
  [{ kubeletArgs: ['--feature-gates=MemoryQoS=true'] }, V1, 'the node has cgroup v1'],
  [{ ...gate('MemoryQoS'), kubeletBinary: process.execPath }, V1, 'the node has cgroup v1'],
  [
    { ...gate('EventedPLEG'), runtime: { containerd: '1.6' } },
    V1,
    'containerd 1.6 has no GetContainerEvents',
  ],
  [SWAP, V1, 'the node has cgroup v1'],
  [SWAP, machineWith({ swapBytes: 0 }), 'the node has no swap'],
  [{ ...OWN_USERS, runtime: { containerd: '1.7' } }, V1, 'containerd 1.7 has no user namespaces'],
  [{ ...OWN_USERS, kubernetes: '1.32.3' }, V1, 'the feature gate UserNamespacesSupport is off'],
  [{ kubelet: { cpuCFSQuotaPeriod: '10ms' } }, V1, 'needs the feature gate CustomCPUCFSQuotaPeriod'],
  [{ kubeletArgs: ['--cpu-cfs-quota-period=10ms'] }, V1, 'needs the feature gate CustomCPUCFSQuotaPeriod'],
  [{ kubelet: { memoryThrottlingFactor: 0.5 } }, V1, 'cannot act: the feature gate MemoryQoS is off'],
  [{ kubeletArgs: ['--max-pod=5'] }, V1, 'Did you mean --max-pods?'],
  [{ kubelet: { singleProcessOOMKill: true }, kubernetes: '1.31.4' }, V1, 'It came in 1.32.'],
])('%j is refused (%#)', async (keys, machine, message) => {
  expect(await refusalOf(() => planOf(against(keys), machine))).toContain(message);
});

test.each([
  [gate('MemoryQoS'), 'MemoryQoS'],
  [{ ...gate('EventedPLEG'), runtime: { containerd: '1.7' } }, 'EventedPLEG'],
  [OWN_USERS, 'UserNamespacesSupport'],
])('%j is left for the trials to prove where the node has what it needs', async (keys, name) => {
  expect(featuresIn(await planOf(against(keys)))).toEqual([{ name, isProvable: true }]);
});

test('settings, flags and variables outside the table are listed, and cannot be proved', async () => {
  const keys = {
    kubelet: { maxPods: 50, cpuManagerPolicy: 'none', shutdownGracePeriod: '0s' },
    kubeletArgs: ['--v=4', '--kube-api-qps=7'],
    kubeletEnv: { GOGC: 400 },
  };
  const plan = await planOf(against(keys));
  expect(featuresIn(plan)).toEqual(['maxPods', 'kubeAPIQPS', '--v', 'GOGC'].map((name) => ({ name })));
  expect(plan.experiment.variants[1].node.kubelet).toMatchObject({
    args: keys.kubeletArgs,
    env: { GOGC: '400' },
  });
});

test('a feature that lacks only hardware draws a warning, and is never proved', async () => {
  const plan = await planOf(against({ kubelet: { topologyManagerPolicy: 'restricted' } }));
  expect(featuresIn(plan)).toEqual([{ name: 'topologyManagerPolicy', idle: 'the node has one NUMA node' }]);
  expect(messagesOf(plan, 'setting-without-effect')).toEqual([expect.stringContaining('one NUMA node')]);
});

test('what cannot act only draws a warning where it is not what the job compares', async () => {
  const kubeletFile = fileWith(gate('MemoryQoS').kubelet);
  expect(await refusalOf(() => planOf(against({ kubeletFile }), V1))).toMatch(/config:\d+: MemoryQoS/);
  for (const job of [{ kubeletFile }, { kubelet: { memoryThrottlingFactor: 0.5 } }])
    expect(messagesOf(await planOf(against({}, job), V1), 'setting-without-effect')).toHaveLength(2);
});

test("a node's file loses its zeros and its host's settings, and the plan names the latter", async () => {
  const plan = await planOf(against({ kubeletFile: fileWith(NODE_FILES.generated) }));
  expect(configsOf(plan)[1]).toMatchObject({ clusterDomain: 'cluster.local' });
  expect(JSON.stringify(configsOf(plan)[1])).not.toMatch(/\/etc|\/run|systemd|Frequency|Reconcile|TTL/);
  expect(messagesOf(plan, 'host-settings-replaced')).toEqual([
    expect.stringMatching(
      /variant b.*clientCAFile, cgroupDriver, healthzPort, resolvConf, .*staticPodPath\.$/,
    ),
  ]);
});

test("a host's flags are left out, and so is a file's field that the release lacks", async () => {
  const kubeletArgs = ['--kubeconfig=/etc/kubernetes/kubelet.conf', '--root-dir=/data', '--v=2'];
  const kubeletFile = fileWith({ singleProcessOOMKill: true });
  const plan = await planOf(against({ kubeletArgs, kubeletFile, kubernetes: '1.31.4' }));
  expect(plan.experiment.variants[1].node.kubelet.args).toEqual(['--v=2']);
  expect(configsOf(plan)[1]).toEqual(configsOf(plan)[0]);
  expect(messagesOf(plan, 'host-settings-replaced')[0]).toContain('--kubeconfig, --root-dir');
  expect(messagesOf(plan, 'settings-left-out')[0]).toContain('singleProcessOOMKill');
});

test('podsPerCore limits how many idle pods fit', async () => {
  const job = (pods) =>
    against({ kubelet: { podsPerCore: 1 } }, { workloads: [{ name: 'pod-probes', params: { pods } }] });
  const machine = machineWith({ cpus: 4 });
  expect(await refusalOf(() => planOf(job(5), machine))).toContain('variant b allows 4');
  expect((await planOf(job(4), machine)).experiment.cases).toHaveLength(1);
});

test('a provider that starts no kubelet refuses what it could not apply', async () => {
  const provider = { name: 'process', capabilities: { kubernetes: false } };
  const job = against({ kubeletEnv: { GOGC: 400 } });
  expect(await refusalOf(() => planOf(job, V1, provider))).toContain('cannot apply kubeletEnv');
});

test("the plan does not repeat a whole file's settings for the variants without it", async () => {
  const variants = [NONE, { name: 'b', kubeletFile: fileWith(NODE_FILES.generated) }];
  const text = renderPlan(await planOf({ variants }));
  expect(text).toMatch(/^ {2}none: cpuManagerPolicy: none, \d+ settings at their defaults$/m);
  expect(text).toMatch(/^ {2}b: cpuManagerPolicy: default, .*clusterDomain: cluster.local/m);
});
