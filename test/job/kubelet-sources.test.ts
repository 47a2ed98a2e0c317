import { join } from 'node:path';
import { expect, test } from 'vitest';
import { kubeletSettingsOf } from '../../src/job/kubelet-settings.js';
import { loadJob } from '../../src/job/load.js';
import { parseVariantFlag } from '../../src/job/variant-flag.js';
import { folderWith } from '../support/folder.js';
import { refusalOf } from '../support/plans.js';

const HEAD = 'apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n';

async function settingsOf(own, { shared = '', ...files }: Record<string, string | Buffer> = {}) {
  const job = `${String(shared)}\nvariants: [{ name: a, ${own} }]\nworkloads: [{ name: npb-cg }]`;
  return kubeletSettingsOf(await loadJob(join(folderWith({ 'job.yaml': job, ...files }), 'job.yaml')), 0);
}

test('the file, its drop-ins, `kubelet` and flags each win over those before', async () => {
  const settings = await settingsOf(
    'kubeletDropIns: conf.d, kubelet: { podsPerCore: 3, eventBurst: 3, oomScoreAdj: null }, kubeletArgs: [--event-burst=4]',
    {
      shared: 'kubeletFile: config.yaml',
      'config.yaml': `${HEAD}kubeAPIQPS: 1\nmaxPods: 1\npodsPerCore: 1\neventBurst: 1\noomScoreAdj: 1`,
      'conf.d/a.conf': `${HEAD}maxPods: 2\npodsPerCore: 2\neventBurst: 2`,
    },
  );
  expect(settings).toEqual({ kubeAPIQPS: 1, maxPods: 2, podsPerCore: 3, eventBurst: 4 });
});

test("a variant's file replaces the job's, and its drop-ins and flags follow the job's", async () => {
  const settings = await settingsOf(
    'kubeletFile: own.yaml, kubeletDropIns: own.d, kubeletArgs: [--max-pods=2]',
    {
      shared: 'kubeletFile: all.yaml\nkubeletDropIns: all.d\nkubeletArgs: [--max-pods=1, --pods-per-core=1]',
      'all.yaml': 'registryBurst: 1',
      'own.yaml': 'oomScoreAdj: 2',
      'all.d/z.conf': 'eventBurst: 1\nkubeAPIQPS: 1',
      'own.d/a.conf': 'eventBurst: 2',
    },
  );
  expect(settings).toEqual({ oomScoreAdj: 2, eventBurst: 2, kubeAPIQPS: 1, maxPods: 2, podsPerCore: 1 });
});

test("drop-ins are read in the kubelet's order: mappings merge, lists replace, other files do not count", async () => {
  const settings = await settingsOf('kubeletDropIns: d', {
    'd/9-late.conf': 'maxPods: 9\nclusterDNS: [b]\nkubeReserved: { cpu: 1 }',
    'd/10-early.conf': 'maxPods: 10\nclusterDNS: [a]\nkubeReserved: { memory: 1Gi }\npodsPerCore: 1',
    'd/50/inner.conf': 'maxPods: 50\npodsPerCore: 50',
    'd/99.yaml': 'maxPods: 99',
  });
  expect(settings).toEqual({
    maxPods: 9,
    podsPerCore: 50,
    clusterDNS: ['b'],
    kubeReserved: { cpu: '1', memory: '1Gi' },
  });
});

test.each([
  ['saved on Windows', `\uFEFF${HEAD}maxPods: 7\n`.replaceAll('\n', '\r\n')],
  ['in JSON', '{\n\t"kind": "KubeletConfiguration",\n\t"maxPods": 7\n}'],
  ['from /configz', '{"kubeletconfig":{"maxPods":7}}'],
  ["in OpenShift's KubeletConfig", 'kind: KubeletConfig\nspec: { kubeletConfig: { maxPods: 7 } }'],
])('a file %s is read', async (_, text) => {
  expect(await settingsOf('kubeletFile: c', { c: text })).toEqual({ maxPods: 7 });
});

test('a zero means the default only where the kubelet reads it so, and never in a flag', async () => {
  const zeros = `maxPods: 0, syncFrequency: 0s, cpuManagerPolicy: '', logging: { flushFrequency: 0, verbosity: 0 },
    authorization: { webhook: { cacheAuthorizedTTL: 0s } }, registryPullQPS: 0, podPidsLimit: -5`;
  expect(
    await settingsOf(`kubelet: { ${zeros} }, kubeletArgs: [--streaming-connection-idle-timeout=0]`),
  ).toEqual({
    logging: { verbosity: 0 },
    registryPullQPS: 0,
    podPidsLimit: -1,
    streamingConnectionIdleTimeout: '0s',
  });
});

test.each([
  ['--cpu-manager-policy, static', { cpuManagerPolicy: 'static' }],
  ['--cpu_cfs_quota=false, --seccomp-default', { cpuCFSQuota: false, seccompDefault: true }],
  ['--oom-score-adj, -900, -v, 4', { oomScoreAdj: -900 }],
  ["'--reserved-cpus=0,2'", { reservedSystemCPUs: '0,2' }],
  [
    "'--feature-gates=A=true,B=false', --feature-gates=C=true",
    { featureGates: { A: true, B: false, C: true } },
  ],
  ["'--eviction-hard=memory.available<1Gi'", { evictionHard: { 'memory.available': '1Gi' } }],
  ["'--reserved-memory=0:memory=1Gi'", { reservedMemory: [{ numaNode: 0, limits: { memory: '1Gi' } }] }],
  ['--housekeeping-interval=1s', {}],
])('the flags %s set %j', async (args, settings) => {
  expect(await settingsOf(`kubeletArgs: [${args}]`)).toEqual(settings);
});

test("a flag discards the file's mapping, but gates merge one by one", async () => {
  const own = `kubelet: { kubeReserved: { cpu: 1 }, featureGates: { A: true, B: true } },
    kubeletArgs: [--kube-reserved=memory=1Gi, --feature-gates=B=false]`;
  expect(await settingsOf(own)).toEqual({
    kubeReserved: { memory: '1Gi' },
    featureGates: { A: true, B: false },
  });
});

test.each([
  ['kubeletFile: absent', {}, /job.yaml:2: .*absent is not a file/],
  ['kubeletFile: c', { c: '' }, 'the file holds no KubeletConfiguration'],
  ['kubeletFile: c', { c: 'apiVersion: v1\nkind: Config' }, /c:2: this is a kubeconfig/],
  ['kubeletFile: c', { c: `${HEAD}cpuManagerPolcy: static` }, /c:3: .* Did you mean cpuManagerPolicy/],
  ['kubeletFile: c', { c: `${HEAD}featureGates:\n  A: true\n  B: perhaps` }, /c:5: featureGates.B must be/],
  ['kubeletFile: c', { c: Buffer.from('\uFEFFmaxPods: 1', 'utf16le') }, 'is not UTF-8 text'],
  ['kubeletFile: c', { c: '#'.repeat(300_000) }, 'larger than the limit'],
  ['kubeletDropIns: d', { 'd/a.yaml': 'maxPods: 1' }, 'reads only files that end in .conf'],
  ['kubeletDropIns: d', { d: 'maxPods: 1' }, 'is not a folder'],
  ['kubeletArgs: --v=4', {}, 'kubeletArgs must be a list'],
  [
    'kubeletArgs: [--feature-gates=A=true,B=true]',
    {},
    /"B=true" is not one flag.* quote a flag that holds a comma/,
  ],
  ['kubeletArgs: [--v=4 --max-pods=9]', {}, 'is not one flag'],
  ['kubeletArgs: [--max-pods, --v=4]', {}, '--max-pods needs a value'],
  ['kubeletArgs: [--max-pods=many]', {}, 'maxPods must be a number'],
  ['kubeletArgs: [--eviction-hard=memory.available=1Gi]', {}, 'Write each entry as name<value'],
  ['kubelet: { maxPods: 1.5 }', {}, 'maxPods must be a whole number'],
  ['kubelet: { memorySwap: LimitedSwap }', {}, 'memorySwap must be a mapping with keys such as swapBehavior'],
  ['kubelet: { memorySwap: { swapBehaviour: LimitedSwap } }', {}, 'Did you mean swapBehavior?'],
  ['kubelet: { clusterDNS: 10.0.0.10 }', {}, 'clusterDNS must be a list'],
  ['kubeletArgs: [--config=c]', {}, 'Name yours as kubeletFile'],
])('%s is refused (%#)', async (own, files, message) => {
  expect(await refusalOf(() => settingsOf(own, files))).toMatch(message);
});

test('--variant takes all four keys, with paths from the working folder', () => {
  expect(
    parseVariantFlag('b:kubeletFile=c,kubeletDropIns=d,kubeletArgs=--v=4 --max-pods=9,kubeletEnv.GOGC=400'),
  ).toEqual({
    name: 'b',
    kubeletFile: join(process.cwd(), 'c'),
    kubeletDropIns: join(process.cwd(), 'd'),
    kubeletArgs: ['--v=4', '--max-pods=9'],
    kubeletEnv: { GOGC: '400' },
  });
});
