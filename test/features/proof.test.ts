import { expect, test } from 'vitest';
import { parseCpuList } from '../../src/base/cpuset.js';
import { PLEG_COUNTERS } from '../../src/features/effects.js';
import { judgeFeatures, refuseOldRuntime } from '../../src/features/proof.js';
import { machineWith, planOf, podsIn } from '../support/plans.js';

// CPUs 0-7 are socket 0, with NUMA nodes 0 and 1. Each NUMA node has two cores and an L3 cache.
const MACHINE = machineWith({ cpus: 16, threads: 2, sockets: 4, swapBytes: 2 ** 30 });
for (const cpu of MACHINE.cpus) cpu.socket >>= 1;
const MIB = 2 ** 20;

const gates = (featureGates) => ({ kubelet: { featureGates } });
const pinned = (kubelet) => ({ kubelet: { cpuManagerPolicy: 'static', ...kubelet } });
const option = (name) =>
  pinned({ cpuManagerPolicyOptions: { [name]: true }, featureGates: { CPUManagerPolicyAlphaOptions: true } });
const SIZE = { cpu: 2, memory: '64Mi' };
const BURSTABLE = { resources: { limits: { memory: '128Mi' } } };

const planWith = (keys) =>
  planOf(
    {
      variants: [{ name: 'a', ...keys }],
      scenarios: ['alone'],
      workloads: [
        {
          name: 'npb-cg',
          resources: { requests: SIZE, limits: SIZE },
          ...(keys.resources && { expect: 'shared' }),
        },
      ],
    },
    MACHINE,
  );

/** What a trial makes of a container in which the probe read this. */
async function judge(keys, { cpus = '0-15', counts = [], ...read }) {
  const plan = await planWith(keys);
  const [pod] = podsIn(plan);
  const inside = {
    cpus: parseCpuList(cpus),
    memory_nodes: '0-3',
    quota_cpus: 2,
    quota_period_ms: 100,
    ...read,
  };
  return judgeFeatures({
    variant: plan.experiment.variants[0],
    containers: [{ pod, name: pod.program.container, inside }],
    counters: new Map(counts.map((count, index) => [PLEG_COUNTERS[index], count])),
  });
}

test.each([
  ['distribute-cpus-across-cores', option('distribute-cpus-across-cores'), { cpus: '4,6' }, { cpus: '4-5' }],
  ['distribute-cpus-across-numa', option('distribute-cpus-across-numa'), { cpus: '4,8' }, { cpus: '4-5' }],
  ['align-by-socket', option('align-by-socket'), { cpus: '3-4' }, { cpus: '7-8' }],
  [
    'prefer-align-cpus-by-uncorecache',
    option('prefer-align-cpus-by-uncorecache'),
    { cpus: '4-5' },
    { cpus: '3-4' },
  ],
  ['strict-cpu-reservation', { ...option('strict-cpu-reservation'), ...BURSTABLE }, { cpus: '4-15' }, {}],
  ['topologyManagerPolicy', pinned({ topologyManagerPolicy: 'single-numa-node' }), { cpus: '4-5' }, {}],
  [
    'memoryManagerPolicy',
    pinned({ memoryManagerPolicy: 'Static', topologyManagerPolicy: 'single-numa-node' }),
    { cpus: '4-5', memory_nodes: '1' },
    { cpus: '4-5' },
  ],
  ['cpuCFSQuota', { kubelet: { cpuCFSQuota: false } }, { quota_cpus: 0 }, { quota_cpus: null }],
  [
    'cpuCFSQuotaPeriod',
    { kubelet: { cpuCFSQuotaPeriod: '20ms', featureGates: { CustomCPUCFSQuotaPeriod: true } } },
    { quota_period_ms: 20 },
    {},
  ],
  ['EventedPLEG', gates({ EventedPLEG: true }), { counts: [0, 3] }, { counts: [] }],
])('%s is proved only by a trial that shows it', async (name, keys, showing, silent) => {
  expect((await judge(keys, showing)).proofs).toHaveProperty([name]);
  const { proofs, failure } = await judge(keys, silent);
  expect([proofs[name], failure]).toEqual([undefined, undefined]);
});

const SWAP = { ...BURSTABLE, kubelet: { memorySwap: { swapBehavior: 'LimitedSwap' } } };
const OWN_USERS = { pod: { hostUsers: false } };
const QOS = gates({ MemoryQoS: true });

test.each([
  [QOS, { memory_min_bytes: 64 * MIB }, { memory_min_bytes: 0 }, 'had memory.min at 0'],
  [QOS, { memory_min_bytes: 64 * MIB }, { memory_min_bytes: null }, 'had no readable memory.min'],
  [SWAP, { swap_max_bytes: 8 * MIB }, { swap_max_bytes: 0 }, 'had memory.swap.max at 0'],
  [SWAP, { swap_max_bytes: 8 * MIB }, { swap_max_bytes: -1 }, 'had memory.swap.max at max'],
  [OWN_USERS, { host_uid: 65_536 }, { host_uid: 0 }, "root was the host's"],
  [OWN_USERS, { host_uid: 65_536 }, { host_uid: null }, 'could not be read'],
  [gates({ EventedPLEG: true }), { counts: [4, 1] }, { counts: [5, 1] }, 'went back to polling'],
  [gates({ EventedPLEG: true }), { counts: [0, 1] }, { counts: [0, 0] }, 'counted no container event'],
  [
    pinned({ featureGates: { DisableCPUQuotaWithExclusiveCPUs: false } }),
    { cpus: '4-5' },
    { cpus: '4-5', quota_cpus: 0 },
    'had no CFS quota',
  ],
])('under %j, %j is a proof and %j a failure', async (keys, acting, failing, reason) => {
  const good = await judge(keys, acting);
  expect(good.failure).toBeUndefined();
  const { proofs, failure } = await judge(keys, failing);
  expect(proofs).toEqual({});
  expect(failure).toContain(reason);
  expect(good.proofs).toHaveProperty([failure.split(' ')[0]]);
});

test.each([
  ['cpuManagerPolicy', pinned({}), BURSTABLE],
  ['full-pcpus-only', option('full-pcpus-only'), BURSTABLE],
  [
    'seccompDefault',
    { kubelet: { seccompDefault: true } },
    { pod: { securityContext: { seccompProfile: { type: 'RuntimeDefault' } } } },
  ],
])('%s is not proved by a pod that it leaves alone', async (name, keys, untouched) => {
  expect((await judge(keys, { cpus: '4-5' })).proofs).toHaveProperty([name]);
  expect((await judge({ ...keys, ...untouched }, {})).proofs).toEqual({});
});

test.each([
  [gates({ EventedPLEG: true }), 'containerd', '1.6.20~ds1', '1.7.24', 'has no GetContainerEvents'],
  [OWN_USERS, 'runc', '1.1.5+ds1', '1.2.0', 'has no ID-mapped mounts'],
])('%j refuses %s %s once the node has told its version', async (keys, program, old, good, reason) => {
  const [variant] = (await planWith(keys)).experiment.variants;
  expect(() => refuseOldRuntime(variant, { [program]: { version: old } })).toThrow(reason);
  expect(() => refuseOldRuntime(variant, { [program]: { version: good } })).not.toThrow();
});
