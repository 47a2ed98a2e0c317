import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { trialOn, withBenchOf } from '../support/bench.js';
import { nodebench, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { expectGuestState, GUEST_JOB, guestState, inGuest, SHOW_PROGRESS, WITNESS } from './support.js';

const STATIC = { cpuManagerPolicy: 'static' };
const WHOLE_CORES = { ...STATIC, cpuManagerPolicyOptions: { 'full-pcpus-only': 'true' } };
const PINNED_MEMORY = { ...STATIC, memoryManagerPolicy: 'Static' };
const JOB = {
  ...GUEST_JOB,
  variants: [
    { name: 'static', kubelet: STATIC },
    { name: 'whole-cores', kubelet: WHOLE_CORES },
    {
      name: 'strict-numa',
      kubelet: {
        ...STATIC,
        cpuManagerPolicyOptions: { 'strict-cpu-reservation': 'true' },
        topologyManagerPolicy: 'single-numa-node',
        memoryManagerPolicy: 'Static',
      },
    },
    { name: 'best-effort', kubelet: { ...PINNED_MEMORY, topologyManagerPolicy: 'best-effort' } },
  ],
  workloads: [
    { path: WITNESS, as: 'quarter', cpus: '250m', expect: 'shared' },
    { path: WITNESS, as: 'three', cpus: 3, expect: 'rejected' },
    { path: WITNESS, as: 'six', cpus: 6, expect: 'rejected' },
  ],
};

const folder = mkdtempSync(join(tmpdir(), 'nodebench-test-'));
const out = join(folder, 'out');
let before;

const trial = (variant, workload) =>
  readTrials(out).find((candidate) => candidate.variant === variant && candidate.workload === workload);

beforeAll(async () => {
  await inGuest('sudo systemctl start containerd && sudo ctr version');
  before = await guestState();
  writeFileSync(join(folder, 'job.json'), JSON.stringify(JOB));
  const { exitCode, stderr } = await nodebench(
    ['run', join(folder, 'job.json'), '--out', out],
    SHOW_PROGRESS,
  );
  if (exitCode !== 0) throw new Error(stderr);
});

afterAll(async () => {
  rmSync(folder, { recursive: true });
  await inGuest('sudo systemctl stop containerd');
});

test('a run over SSH completes on a host with no Node.js, and records its topology', async () => {
  expect(await inGuest('command -v node || echo none')).toBe('none');
  const { status, provider, fingerprint } = readRun(out);
  expect({ status, provider }).toEqual({ status: 'complete', provider: 'ssh' });
  expect(fingerprint.machine.cgroupVersion).toBe(2);
  expect(fingerprint.machine.cpus.map(({ core }) => core)).toEqual([0, 0, 2, 2, 4, 4, 6, 6]);
  expect(fingerprint.machine.cpus.map(({ numaNode }) => numaNode)).toEqual([0, 0, 0, 0, 1, 1, 1, 1]);
  expect(readTrials(out).filter((each) => !['ok', 'rejected'].includes(each.status))).toEqual([]);
});

test('quota, throttling, peak memory and daemon usage are read from cgroup v2', () => {
  const { placement, metrics, missing = {}, lowerBounds = [] } = trial('static', 'quarter');
  expect(placement).toMatchObject({ quotaCpus: 0.25, podQuotaCpus: 0.25 });
  expect(metrics.cpu_s).toBeGreaterThan(0.9);
  expect(metrics.throttled_periods_count).toBeGreaterThan(5);
  expect(metrics.throttled_s).toBeGreaterThan(0.5);
  expect(metrics.pod_throttled_s).toBeGreaterThanOrEqual(0);
  expect(metrics.peak_memory_bytes / 2 ** 20).toBeGreaterThan(48);
  expect(metrics.peak_memory_bytes / 2 ** 20).toBeLessThan(128);
  expect(metrics.kubelet_cpu_s).toBeGreaterThan(0);
  expect(metrics.runtime_memory_bytes).toBeGreaterThan(2 ** 20);
  expect(missing).toEqual({});
  expect(lowerBounds).not.toContain('peak_memory_bytes');
  expect(trial('static', 'three')).toMatchObject({
    placement: { quotaCpus: null },
    metrics: { throttled_s: 0 },
  });
});

test('full-pcpus-only admits whole cores and rejects a pod that would split one', () => {
  expect(trial('static', 'three')).toMatchObject({ status: 'ok', placement: { exclusive: true } });
  expect(trial('whole-cores', 'six')).toMatchObject({ status: 'ok', placement: { cpus: '2-7' } });
  expect(trial('whole-cores', 'three')).toMatchObject({
    status: 'rejected',
    reason: expect.stringContaining('SMTAlignmentError'),
  });
});

test('strict-cpu-reservation takes the reserved CPUs out of the shared pool', () => {
  expect(trial('static', 'quarter').placement.cpus).toBe('0-7');
  expect(trial('strict-numa', 'quarter').placement.cpus).toBe('2-7');
});

test('single-numa-node keeps a pod on one NUMA node and rejects one that cannot be', () => {
  expect(trial('static', 'three').placement.cpus).toBe('2-4');
  expect(trial('strict-numa', 'three').placement.cpus).toBe('4-6');
  expect(trial('static', 'six').status).toBe('ok');
  expect(trial('strict-numa', 'six')).toMatchObject({
    status: 'rejected',
    reason: expect.stringContaining('TopologyAffinityError'),
  });
});

test("the static memory manager keeps a pod's memory beside its CPUs", () => {
  expect(trial('static', 'three').placement.memoryNodes).toBe('0-1');
  expect(trial('strict-numa', 'three')).toMatchObject({
    placement: { memoryNodes: '1' },
    metrics: { numa_node: 1 },
  });
});

test.each([
  ['whole-cores', 'six', { exclusiveCpus: 6, wholeCores: true }],
  ['strict-numa', 'three', { exclusiveCpus: 3, numaNodes: 1, memoryNodes: 1, memoryBesideCpus: true }],
  ['best-effort', 'three', { exclusiveCpus: 3, numaNodes: 1, memoryNodes: 1, memoryBesideCpus: true }],
  ['best-effort', 'six', { exclusiveCpus: 6 }],
])('under %s, the trial of %s proves %j', (variant, workload, promise) => {
  const { plans } = readRun(out).experiment.cases.find((each) => each.workload === workload);
  expect(plans[variant].pods[0].probed.main).toEqual(promise);
  expect(trial(variant, workload).status).toBe('ok');
});

test('a kubelet that lacks the option which the plan expects makes the trial invalid', async () => {
  const singleNode = { topologyManagerPolicy: 'single-numa-node' };
  const job = {
    ...GUEST_JOB,
    variants: [
      { name: 'static', kubelet: STATIC },
      { name: 'cores', kubelet: WHOLE_CORES },
      { name: 'numa', kubelet: { ...STATIC, ...singleNode } },
      { name: 'memory', kubelet: PINNED_MEMORY },
      { name: 'both', kubelet: { ...PINNED_MEMORY, ...singleNode } },
    ],
    workloads: [
      { path: WITNESS, as: 'three', cpus: 3, expect: 'rejected' },
      { path: WITNESS, as: 'four', cpus: 4 },
    ],
  };
  const trials = await withBenchOf(join(folderWith({ 'job.yaml': job }), 'job.yaml'), async (bench) => {
    const [[plain, cores, numa, memory, both], [three, four]] = [bench.variants, bench.cases];
    const node = await bench.activate(plain);
    return [
      await trialOn(node, bench, cores, three),
      await trialOn(node, bench, numa, three),
      await trialOn(node, bench, memory, three),
      await trialOn(await bench.activate(memory), bench, both, four),
    ];
  });
  expect(trials).toMatchObject(
    [
      'it should have whole cores, but it ran on CPUs 2-4, without their siblings 5',
      'it should be on 1 NUMA node, but it ran on CPUs 2-4, on NUMA nodes 0-1',
      'it should take memory from 1 NUMA node, but had NUMA nodes 0-1',
      'it had its CPUs on NUMA nodes 1, but its memory on 0',
    ].map((reason) => ({ status: 'invalid', cause: 'placement', reason })),
  );
});

test('the host is left as it was, and its own containerd untouched', async () => {
  expect(before).toContain('ActiveState=active');
  await expectGuestState(before);
  expect(await inGuest('sudo ctr namespaces list --quiet')).toBe('');
});
