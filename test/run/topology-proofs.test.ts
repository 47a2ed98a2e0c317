import { expect, test } from 'vitest';
import { parseCpuList } from '../../src/base/cpuset.js';
import { movementProblem, placementProblem } from '../../src/run/placement-proof.js';
import { sighting } from '../support/placements.js';
import { machineWith, planOf, podsIn } from '../support/plans.js';

// Cores of two threads. CPUs 0-7 are NUMA node 0, and 8-15 are node 1.
const MACHINE = machineWith({ cpus: 16, threads: 2, sockets: 2 });
const MEMORY = { memoryManagerPolicy: 'Static' };
const KUBELETS = {
  static: {},
  'full-pcpus-only': { cpuManagerPolicyOptions: { 'full-pcpus-only': true } },
  'single-numa-node': { topologyManagerPolicy: 'single-numa-node' },
  restricted: { topologyManagerPolicy: 'restricted' },
  'best-effort': { topologyManagerPolicy: 'best-effort' },
  'the memory manager': MEMORY,
  'both managers': { ...MEMORY, topologyManagerPolicy: 'single-numa-node' },
};

async function problemUnder(kubelet, cpus, memoryNodes) {
  const ran = parseCpuList(cpus);
  const job = {
    kubelet: { cpuManagerPolicy: 'static', reservedSystemCPUs: '0-1', ...KUBELETS[kubelet] },
    variants: [{ name: 'a' }],
    scenarios: ['alone'],
    workloads: [{ name: 'npb-cg', cpus: ran.length }],
  };
  const plan = await planOf(job, MACHINE);
  const seen = sighting(ran, podsIn(plan)[0].probed.main, { memory_nodes: memoryNodes });
  return placementProblem(seen, [], plan.experiment.variants[0]);
}

test.each([
  ['static', '3,8', '0-1'],
  ['full-pcpus-only', '6-9', '0-1'],
  ['single-numa-node', '9-10', '0-1'],
  ['restricted', '6-15', '0-1'],
  ['best-effort', '8-15', '0-1'],
  ['the memory manager', '8-9', '0'],
  ['both managers', '8-9', '1'],
])('%s may give CPUs %s and memory nodes %s', async (...placement) => {
  expect(await problemUnder(...placement)).toBeUndefined();
});

const SPLIT = 'it should be on 1 NUMA node, but it ran on CPUs 6-9, on NUMA nodes 0-1';

test.each([
  [
    'full-pcpus-only',
    '3-4',
    '0-1',
    'it should have whole cores, but it ran on CPUs 3-4, without their siblings 2,5',
  ],
  ['single-numa-node', '6-9', '0-1', SPLIT],
  ['restricted', '6-9', '0-1', SPLIT],
  ['best-effort', '6-9', '0-1', SPLIT],
  ['the memory manager', '2-3', '0-1', 'it should take memory from 1 NUMA node, but had NUMA nodes 0-1'],
  ['the memory manager', '2-3', '', 'it should have pinned memory, but its memory nodes could not be read'],
  ['both managers', '8-9', '0', 'it had its CPUs on NUMA nodes 1, but its memory on 0'],
])('%s may not give CPUs %s and memory nodes %j', async (kubelet, cpus, memoryNodes, problem) => {
  expect(await problemUnder(kubelet, cpus, memoryNodes)).toBe(problem);
});

test('memory nodes that change during the trial fail the proof', () => {
  expect(movementProblem({ cpus: [2], memory_nodes: '0' }, { cpus: [2], memory_nodes: '0-1' })).toBe(
    'its memory nodes changed while it ran',
  );
});
