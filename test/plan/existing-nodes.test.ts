import { expect, test } from 'vitest';
import { makePlan } from '../../src/plan/plan.js';
import { kubeconfigProvider } from '../../src/provider/kubeconfig/provider.js';
import { refuseUnlikeNodes } from '../../src/run/node-settings.js';
import { placementProblem } from '../../src/run/placement-proof.js';
import { loadWorkloads } from '../../src/workload/load.js';
import { jobOf } from '../provider/kubeconfig/fixtures.js';
import { sighting } from '../support/placements.js';
import { machineWith, millicoresOf, planOf, podsIn, refusalOf } from '../support/plans.js';

const SHARED = {
  name: 'small',
  kubeletVersion: '1.33.4-eks-1',
  kubeletConfig: { cpuManagerPolicy: 'none', providerID: 'a' },
  machine: machineWith({ cpus: 4 }),
  freeMillicores: 3500,
  sharedPool: [0, 1, 2, 3],
};
const PINNING = {
  ...SHARED,
  name: 'large',
  kubeletConfig: {
    cpuManagerPolicy: 'static',
    reservedSystemCPUs: '6-7',
    cpuManagerPolicyOptions: { 'strict-cpu-reservation': 'true' },
    providerID: 'b',
  },
  machine: machineWith({ cpus: 8 }),
  freeMillicores: 2700,
  sharedPool: [0, 1, 2, 3, 4, 5],
};

async function planOn(nodes, keys = {}) {
  const job = jobOf({ variants: nodes.map((_, index) => ({ name: `v${index}` })), rounds: 10, ...keys });
  refuseUnlikeNodes(job, nodes);
  const workloads = await loadWorkloads(job);
  return makePlan({
    job,
    workloads,
    nodes,
    machine: nodes[0].machine,
    provider: kubeconfigProvider,
    seed: 1,
  });
}

test("the proofs follow each node's own policy, reservation and CPUs, though the job states none", async () => {
  const plan = await planOn([PINNING, SHARED]);
  const problemOn = (cpus, variant) =>
    placementProblem(
      sighting(cpus, podsIn(plan, variant)[0].probed.main),
      [],
      plan.experiment.variants[variant],
    );
  expect(problemOn([0, 1], 0)).toBeUndefined();
  expect(problemOn([5, 6], 0)).toBe('it was pinned to reserved CPUs 6');
  expect(problemOn([0, 1, 2, 3], 1)).toBeUndefined();
  expect(problemOn([0, 1], 1)).toContain('should share CPUs 0-3');
});

test('pods are sized by the smallest node, and the neighbour by the fullest', async () => {
  expect(podsIn(await planOn([PINNING, SHARED]), 0, 1).map(millicoresOf)).toEqual([2000, 700]);
});

test('different nodes are warned of, with how they differ; one node is not', async () => {
  expect((await planOn([SHARED, PINNING])).warnings).toEqual([
    {
      code: 'different-nodes',
      message: expect.stringMatching(/small: Test CPU, 4 CPUs.*large: Test CPU, 8 CPUs/),
    },
    {
      code: 'node-settings-differ',
      message: expect.stringMatching(/: cpuManagerPolicy, reservedSystemCPUs, cpuManagerPolicyOptions\.$/),
    },
  ]);
  expect((await planOn([SHARED, SHARED])).warnings).toEqual([]);
});

test('CPUs that another pod holds are left out of the pool, with a warning', async () => {
  const { experiment, warnings } = await planOn([
    { ...PINNING, freeMillicores: 5000, sharedPool: [0, 1, 2, 3, 4] },
  ]);
  expect(experiment.variants[0].sharedPool).toEqual([0, 1, 2, 3, 4]);
  expect(warnings).toMatchObject([
    { code: 'cpus-taken', message: expect.stringContaining('do not get CPUs 5,') },
  ]);
});

test('a job may state what the node has, in its own spelling', async () => {
  const variants = [{ name: 'a', kubernetes: '1.33', kubelet: { reservedSystemCPUs: [6, 7] } }];
  expect(
    (await planOn([{ ...PINNING, freeMillicores: 6000 }], { variants })).experiment.variants[0].node.kubelet
      .version,
  ).toBe('1.33.4-eks-1');
});

test.each([
  [{ kubernetes: '1.34.3' }, 'asks for kubelet 1.34.3, and node small runs 1.33.4-eks-1'],
  [
    { kubelet: { cpuManagerPolicy: 'static' } },
    'asks for cpuManagerPolicy "static", and node small has "none"',
  ],
  [{ workloads: [{ name: 'npb-cg', cpus: 4 }] }, 'leaves 3500m for pods'],
])('%j is refused on a node that lacks it', async (keys, message) => {
  expect(await refusalOf(() => planOn([SHARED], keys))).toContain(message);
});

test('a provider with one node refuses a nodeSelector instead of ignoring it', async () => {
  expect(await refusalOf(() => planOf({ variants: [{ name: 'a', nodeSelector: { pool: 'x' } }] }))).toContain(
    'has one node',
  );
});
