import { afterEach, expect, test, vi } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { renderObjects } from '../../../src/plan/render-objects.js';
import { kindProvider, obstacleToKind } from '../../../src/provider/kind/provider.js';
import { reporterFor } from '../../../src/run/events.js';
import { KIND_NAMESPACE } from '../../../src/testbed/kind/cluster.js';
import { optionsFor } from '../../support/clouds.js';
import { configsOf, machineWith, millicoresOf, planOf, podsIn } from '../../support/plans.js';
import { DOCKER_INFO, standIns } from './stand-in.js';

afterEach(() => vi.unstubAllEnvs());

function use(files?, programs?) {
  const stage = standIns(files, programs);
  for (const [name, value] of Object.entries(stage.env)) vi.stubEnv(name, value);
  return stage;
}

const KIND = { provider: 'kind' };
const acquire = async (keys?) => kindProvider.acquire(await optionsFor(KIND, keys), reporterFor({}));

test.each([
  [[], 'kind is not installed.'],
  [['kind'], 'kind needs docker or nerdctl or podman, and none is installed.'],
])('with only %j installed, the obstacle is one sentence', async (programs, sentence) => {
  vi.stubEnv('PATH', use({}, programs).bin);
  expect(await obstacleToKind()).toBe(sentence);
});

test.each([
  [{}, undefined],
  [
    { 'fail-info': 'Cannot connect to the Docker daemon.\nMore.' },
    'kind needs docker, which does not answer: Cannot connect to the Docker daemon.',
  ],
  [
    { info: JSON.stringify({ ...DOCKER_INFO, CgroupVersion: '1' }) },
    'The kind provider needs cgroup v2, and docker runs on cgroup v1.',
  ],
])('an engine is usable only if it answers and has cgroup v2 (%#)', async (files, sentence) => {
  use(files);
  expect(await obstacleToKind()).toBe(sentence);
});

test("inspecting reads the engine's VM, in podman's words too, and creates nothing", async () => {
  const host = { cpus: 6, memTotal: 2 ** 32, arch: 'arm64', kernel: '6.11.3-fc41', cgroupVersion: 'v2' };
  const { calls } = use({ info: JSON.stringify({ host }) }, ['kind', 'podman']);
  vi.stubEnv('KIND_EXPERIMENTAL_PROVIDER', 'podman');
  const machine = await kindProvider.inspect(await optionsFor(KIND), reporterFor({}));
  expect(machine).toMatchObject({ architecture: 'arm64', memoryBytes: 2 ** 32, cpus: { length: 6 } });
  expect(calls('kind')).toEqual(['kind version']);
});

test('Podman behind a `docker` command is driven as Podman', async () => {
  const { Architecture: arch } = DOCKER_INFO;
  const host = { cpus: 2, memTotal: 2 ** 32, arch, kernel: '6.11.3-fc41', cgroupVersion: 'v2' };
  const { calls, read } = use({ info: JSON.stringify({ host }) }, ['kind', 'docker', 'podman']);
  await (await acquire()).release();
  expect(read('provider')).toBe('podman\n');
  expect(calls('docker')).toEqual(['docker info --format {{json .}}']);
});

test('another running kind node is refused before anything is created', async () => {
  const { calls } = use({ containers: 'dev-control-plane\n' });
  await expect(acquire()).rejects.toThrow(/Another Kubernetes node .* \(dev-control-plane\)/);
  expect(calls('kind create')).toEqual([]);
});

test("a failed creation shows kind's error, and is deleted all the same", async () => {
  const { calls, journalled } = use({
    'fail-create': ' • Ensuring node image\nERROR: failed to pull image\n',
  });
  await expect(acquire()).rejects.toThrow('kind could not create its cluster:\nERROR: failed to pull image');
  const [name] = /nodebench-\w{8}$/.exec(calls('kind create')[0]);
  expect(calls('kind delete')).toEqual([expect.stringContaining(`cluster --name ${name} --kubeconfig `)]);
  expect(journalled()).toEqual([]);
});

test('a failed deletion prints the command that finishes it, and stays in the journal', async () => {
  const { journalled } = use({ 'fail-delete': 'ERROR: busy' });
  await expect((await acquire()).release()).rejects.toMatchObject({
    message: expect.stringContaining('is still there: ERROR: busy'),
    hint: expect.stringContaining('kind delete cluster --name nodebench-'),
  });
  expect(journalled()).toHaveLength(1);
});

test('the node image is that of the newest release among the variants, unless one is named', async () => {
  const { calls } = use();
  const variants = ['1.33.9', '1.33.10'].map((kubernetes) => ({ name: kubernetes, kubernetes }));
  for (const keys of [{ variants }, { target: { provider: 'kind', image: 'mine:1' } }])
    await (await acquire(keys)).release();
  expect(calls('kind create').map((call) => /--image (\S+)/.exec(call)[1])).toEqual([
    'kindest/node:v1.33.10',
    'mine:1',
  ]);
});

test('what is rendered for kind is in the namespace that its testbed uses, and creates no other', async () => {
  const rendered = renderObjects(await planOf({}, machineWith(), kindProvider));
  const objects = parseAllDocuments(rendered).map((document) => document.toJS());
  expect(new Set(objects.map(({ metadata }) => metadata.namespace))).toEqual(new Set([KIND_NAMESPACE]));
});

test('a node of two CPUs refuses a pod that does not fit beside its control plane', async () => {
  const job = { workloads: [{ name: 'npb-cg', cpus: '1500m', expect: 'shared' }], scenarios: ['alone'] };
  await expect(planOf(job, machineWith({ cpus: 2 }), kindProvider)).rejects.toThrow('leaves 1150m for pods');
});

test.each([
  [2, 1],
  [4, 2],
  [4, 1],
  [8, 2],
])(
  "the default job fits beside the control plane's requests on %i CPUs of %i threads",
  async (cpus, threads) => {
    const plan = await planOf({}, machineWith({ cpus, threads }), kindProvider);
    const [pod, neighbour] = podsIn(plan, 0, 1).map(millicoresOf);
    const reserved = configsOf(plan)[0].kubeReserved?.cpu ?? `${plan.experiment.reservedCpus.length * 1000}m`;
    expect(pod + neighbour + 750 + Number.parseInt(reserved)).toBe(cpus * 1000);
  },
);
