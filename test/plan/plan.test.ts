import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/base/package.js';
import { builtInJobNames } from '../../src/job/load.js';
import { renderPlan } from '../../src/plan/render.js';
import { NONE, STATIC } from '../support/node.js';
import { configsOf, machineWith, millicoresOf, planOf, podsIn, refusalOf } from '../support/plans.js';

const staticWith = (kubelet) => ({
  variants: [NONE, { name: 'static', kubelet: { ...STATIC.kubelet, ...kubelet } }],
});
const option = (name) => staticWith({ cpuManagerPolicyOptions: { [name]: true } });
const exclusiveCpusOf = (plan) => [0, 1].map((variant) => podsIn(plan, variant)[0].probed.main.exclusiveCpus);
const cg = (fields) => ({ workloads: [{ name: 'npb-cg', ...fields }] });

test.each([
  [{ cpus: 2 }, { kubeReserved: { cpu: '100m' } }, [0], 1000, 900],
  [{ cpus: 2, threads: 2 }, { kubeReserved: { cpu: '100m' } }, [0], 1000, 900],
  [{ cpus: 4 }, { reservedSystemCPUs: '0' }, [0], 2000, 1000],
  [{ cpus: 4, threads: 2 }, { kubeReserved: { cpu: '1100m' } }, [0, 1], 2000, 900],
  [{ cpus: 48, threads: 2, sockets: 2 }, { reservedSystemCPUs: '0-1' }, [0, 1], 24_000, 22_000],
])(
  'pods and the reservation are sized to %j, the same in every variant',
  async (shape, reservation, reserved, workload, neighbour) => {
    const plan = await planOf({ scenarios: ['aggressor'] }, machineWith(shape));
    expect(configsOf(plan)).toEqual([
      { ...NONE.kubelet, ...reservation },
      { ...STATIC.kubelet, ...reservation },
    ]);
    expect(plan.experiment.reservedCpus).toEqual(reserved);
    for (const pods of [podsIn(plan, 0), podsIn(plan, 1)]) {
      expect(pods.map(millicoresOf)).toEqual([workload, neighbour]);
      expect(pods[1].program.threads).toBe(shape.cpus);
    }
  },
);

test("one variant's reservation is given to the others", async () => {
  expect(configsOf(await planOf(staticWith({ reservedSystemCPUs: '3' })))[0].reservedSystemCPUs).toBe('3');
});

test.each([2, '2.0', '2000m'])('%j CPUs must be pinned under static alone', async (cpus) => {
  expect(exclusiveCpusOf(await planOf(cg({ cpus })))).toEqual([0, 2]);
});

test('a fraction of a CPU is allowed as a declared control', async () => {
  expect(exclusiveCpusOf(await planOf(cg({ cpus: '1500m', expect: 'shared' })))).toEqual([0, 0]);
});

test.each([
  [cg({ cpus: '1500m' }), {}, /job\.yaml:\d+: npb-cg cannot be pinned .* only whole CPUs.*expect: shared/],
  [
    { workloads: [{ name: 'wide-deep', params: { steps: 'abc' } }] },
    {},
    'Give a whole number from 20 up to 100000.',
  ],
  [{ workloads: [{ name: 'latency', params: { duration: 0 } }] }, {}, 'duration of latency cannot be "0"'],
  [{ workloads: [{ name: 'pytorch-wide-deep' }] }, {}, 'is in no registry: it has to be built'],
  [cg({ cpus: 15 }), { cpus: 2 }, 'npb-cg cannot fit: it asks for 15 CPUs'],
  [cg({ params: { class: 'C' } }), { memoryBytes: 2 ** 29 }, /cannot fit: it needs \d+Mi of memory/],
  [staticWith({ reservedSystemCPUs: 0 }), { cpus: 2 }, /and its aggressor neighbour 100m.*kubeReserved/],
  [staticWith({ reservedSystemCPUs: 8 }), {}, 'the node has no CPU 8 to reserve'],
  [option('strict-cpu-reservation'), { cpus: 2 }, 'needs at least 3 CPUs'],
  [{ ...option('full-pcpus-only'), ...cg({ cpus: 3 }) }, { cpus: 8, threads: 2 }, 'Use 2 or 4'],
  [
    { ...staticWith({ topologyManagerPolicy: 'single-numa-node' }), ...cg({ cpus: 10 }) },
    { cpus: 16, sockets: 2 },
    'the largest has 8 free',
  ],
  [
    {
      ...option('full-pcpus-only'),
      ...cg({ cpus: 6 }),
      kubelet: { reservedSystemCPUs: '0,2' },
      scenarios: ['alone'],
    },
    { cpus: 8, threads: 2 },
    'the cores with no reserved thread have 4 CPUs',
  ],
  [cg({ cpus: 0.5 }), {}, 'only whole CPUs, and it asks for 500m'],
  [
    { variants: [NONE, { name: 'wide', threads: 4 }], ...cg({ env: { OMP_NUM_THREADS: 1 } }) },
    {},
    'npb-cg sets OMP_NUM_THREADS itself, so variant wide could not change it',
  ],
  [
    { variants: [NONE, { name: 'b', env: { MODE: 'b' } }], ...cg({ env: { MODE: 'a' } }) },
    {},
    'npb-cg sets MODE itself',
  ],
  [
    cg({ scenarios: ['colocated'], neighbour: { name: 'pytorch-wide-deep' } }),
    {},
    'the image of pytorch-wide-deep is in no registry',
  ],
  [
    staticWith({ memoryManagerPolicy: 'Static', evictionHard: { 'memory.available': '5%' } }),
    {},
    'Write the threshold as a quantity like 100Mi, or give reservedMemory',
  ],
  [{ variants: [{ name: 'mine', kubeletBinary: 'absent' }] }, {}, 'absent does not exist'],
  [{ gate: { limits: [{ metric: 'time', max: 1 }] } }, {}, 'no metric time. Did you mean time_s?'],
  [
    { workloads: [{ name: 'density', params: { pods: 200 } }] },
    {},
    'needs 210 pods in all, and variant none allows 110',
  ],
  [{ workloads: [{ name: 'density', params: { batch: 0 } }] }, {}, 'has a parameter that it cannot use'],
  [
    { rounds: 1000, workloads: Array.from({ length: 26 }, (_, n) => ({ name: 'npb-cg', as: `w${n}` })) },
    {},
    'past the limit of 100000',
  ],
])('an impossible job is refused with its cause (%#)', async (job, shape, message) => {
  expect(await refusalOf(() => planOf(job, machineWith(shape)))).toMatch(message);
});

test('an odd count is fine for full-pcpus-only without SMT, where the option cannot matter', async () => {
  const { warnings } = await planOf(
    { ...option('full-pcpus-only'), ...cg({ cpus: 3 }) },
    machineWith({ cpus: 8 }),
  );
  expect(warnings.map(({ message }) => message)).toEqual([
    'full-pcpus-only in variant static cannot have an effect here: the node has one thread per core.',
  ]);
});

test('the uncore option is called pointless on one L3 cache, and only there', async () => {
  const warningsOn = async (sockets) =>
    (await planOf(option('prefer-align-cpus-by-uncorecache'), machineWith({ sockets }))).warnings;
  expect(await warningsOn(1)).toMatchObject([{ code: 'setting-without-effect' }]);
  expect(await warningsOn(2)).toEqual([]);
});

test('full-pcpus-only counts threads as the kubelet does where only some cores have two', async () => {
  const machine = machineWith({ cpus: 12, threads: 2 });
  for (const cpu of machine.cpus.slice(8)) cpu.core = cpu.id;
  const plan = await planOf({ ...option('full-pcpus-only'), ...cg({ cpus: 3 }) }, machine);
  expect(millicoresOf(podsIn(plan)[0])).toBe(3000);
});

test('reservedMemory is worked out, and a wrong one is refused with the sum', async () => {
  const kubelet = {
    memoryManagerPolicy: 'Static',
    kubeReserved: { memory: '500Mi' },
    systemReserved: { memory: '1Gi' },
  };
  const reservedMemory = (memory) => [{ numaNode: 0, limits: { memory } }];
  expect(configsOf(await planOf(staticWith(kubelet)))[1].reservedMemory).toEqual(reservedMemory('1624Mi'));
  expect(
    await refusalOf(() => planOf(staticWith({ ...kubelet, reservedMemory: reservedMemory('1524Mi') }))),
  ).toMatch(/1524Mi.*1624Mi/);
});

test("thread pools get the pod's CPUs in every variant, unless the job says otherwise", async () => {
  const plan = await planOf(
    { ...cg({ cpus: 2 }), variants: [NONE, STATIC, { name: 'free', threads: 'auto' }] },
    machineWith({ cpus: 40 }),
  );
  const two = { OMP_NUM_THREADS: '2', MKL_NUM_THREADS: '2', OPENBLAS_NUM_THREADS: '2', GOMAXPROCS: '2' };
  const envIn = (variant) =>
    Object.fromEntries(
      podsIn(plan, variant)[0].spec.containers[0].env.map(({ name, value }) => [name, value]),
    );
  expect([0, 1, 2].map(envIn)).toEqual([two, two, {}]);
});

test('a pool that sizes itself is warned of where only some variants pin it', async () => {
  const codes = async (job) => (await planOf(job)).warnings.map(({ code }) => code);
  expect(await codes(cg({ threads: 'auto' }))).toEqual(['threads-follow-cpuset']);
  expect(await codes({ variants: [NONE, { name: 'free', threads: 'auto' }] })).toEqual([]);
});

test('the ready CPU manager job separates pinning from the loss of the CFS quota', async () => {
  const plan = await planOf(readFileSync(packagePath('jobs/cpu-manager.yaml'), 'utf8'));
  const pins = (variant) => podsIn(plan, variant)[0].probed.main.exclusiveCpus > 0;
  expect(configsOf(plan).map((config, variant) => [pins(variant), config.cpuCFSQuota ?? true])).toEqual([
    [false, true],
    [false, false],
    [true, true],
  ]);
});

test('the ready noise job compares a configuration with itself', async () => {
  const plan = await planOf(readFileSync(packagePath('jobs/noise.yaml'), 'utf8'));
  const [first, second] = plan.experiment.variants.map((variant, index) => ({
    ...variant,
    name: '',
    pods: podsIn(plan, index),
  }));
  expect(second).toEqual(first);
});

test('rounds default to enough for the comparisons, and too few are warned of', async () => {
  const workloads = Array.from({ length: 7 }, (_, n) => ({ name: 'npb-cg', as: `w${n}` }));
  expect((await planOf({})).schedule).toHaveLength(10);
  expect((await planOf({ workloads })).schedule).toHaveLength(12);
  expect((await planOf({ rounds: 6 })).warnings).toMatchObject([
    { message: expect.stringContaining('needs at least 7') },
  ]);
});

test('the time for pod starts follows their number, their batches and their pauses', async () => {
  const secondsFor = async (params) =>
    (await planOf({ rounds: 1, variants: [NONE], workloads: [{ name: 'density', params }] })).estimatedMs /
    1000;
  const usual = await secondsFor({});
  expect(await secondsFor({ background: 60 })).toBeGreaterThan(usual + 25);
  expect(await secondsFor({ batch: 1 })).toBeGreaterThan(usual + 5);
  expect(await secondsFor({ interval: '2s' })).toBeCloseTo(usual + 18);
});

test('a VM that would end before the run does is warned of', async () => {
  const target = { provider: 'ec2', maxLifetime: '10m' };
  const codes = async (rounds) => (await planOf({ target, rounds })).warnings.map(({ code }) => code);
  expect([await codes(10), await codes(200)]).toEqual([[], ['lifetime-too-short']]);
});

test('without Kubernetes, only the CPU manager policy can differ', async () => {
  const provider = { name: 'process', capabilities: { kubernetes: false, configuresKubelet: true } };
  expect(await refusalOf(() => planOf(staticWith({ cpuCFSQuota: false }), machineWith(), provider))).toMatch(
    'no kubelet to apply cpuCFSQuota',
  );
  expect(
    await refusalOf(() => planOf({ workloads: [{ name: 'density' }] }, machineWith(), provider)),
  ).toMatch('density needs a pod');
});

test('the printed plan shows what differs and what must be proved', async () => {
  const text = renderPlan(await planOf({ scenarios: ['alone'] }));
  expect(text).toContain('  static: cpuManagerPolicy: static\n  in all: reservedSystemCPUs: 0');
  expect(text).toContain(
    'none: must share CPUs 0-3, with a quota of 200ms in 100ms\n    static: must have 2 exclusive CPUs, chosen from CPU 1-3',
  );
});

test.each(builtInJobNames())(
  'the ready job %s plans on small and large nodes, with enough rounds',
  async (name) => {
    for (const shape of [
      { cpus: name === 'policy-options' ? 3 : 2 },
      { cpus: 8, threads: 2, sockets: 2 },
      { cpus: 192, threads: 2, sockets: 2, memoryBytes: 2 ** 38 },
    ]) {
      const { warnings } = await planOf(
        readFileSync(packagePath(`jobs/${name}.yaml`), 'utf8'),
        machineWith(shape),
      );
      expect(warnings.map(({ code }) => code)).not.toContain('too-few-rounds');
    }
  },
);

test('a metric whose direction is a guess is warned of', async () => {
  const codesWith = async (score) =>
    (await planOf({ workloads: [{ name: 'npb-cg', metrics: { score } }] })).warnings.map(({ code }) => code);
  expect(await codesWith({ unit: 'points' })).toEqual(['direction-assumed']);
  expect(await codesWith({ unit: 'points', better: 'higher' })).toEqual([]);
});

test.each([
  [['$(SECONDS)'], ['variable-as-text']],
  [['$(date)', '$SECONDS'], []],
])('arguments %j beside a variable SECONDS warn of %j', async (args, codes) => {
  const variants = [1, 2].map((count) => ({ name: `v${count}`, env: { SECONDS: count } }));
  const { warnings } = await planOf({ variants, workloads: [{ name: 'npb-cg', args }] });
  expect(warnings.map(({ code }) => code)).toEqual(codes);
});
