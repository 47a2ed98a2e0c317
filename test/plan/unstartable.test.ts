import { expect, test } from 'vitest';
import { parseMachine } from '../../src/host/inspect.js';
import { NONE, STATIC } from '../support/node.js';
import { machineWith, planOf, refusalOf } from '../support/plans.js';

const on = (...options) => ({
  cpuManagerPolicyOptions: Object.fromEntries(options.map((name) => [name, true])),
});
const staticWith = (kubelet, keys = {}) => ({
  variants: [{ name: 'static', kubelet: { ...STATIC.kubelet, ...kubelet }, ...keys }],
});
const CONFLICT = on('full-pcpus-only', 'distribute-cpus-across-cores');

test.each([
  [
    { variants: [{ name: 'old', kubernetes: '1.29.4' }, NONE] },
    'kubelet 1.29.4 is more than 3 minor versions older',
  ],
  [staticWith({ kubeReserved: { cpu: 0 } }), 'variant static reserves no CPU'],
  [
    { kubelet: on('full-pcpus-only') },
    'variant none would not start: full-pcpus-only is an option of the static policy',
  ],
  [staticWith(CONFLICT), 'distribute-cpus-across-cores and full-pcpus-only exclude each other'],
  [
    staticWith({ ...on('align-by-socket'), topologyManagerPolicy: 'single-numa-node' }),
    'align-by-socket and single-numa-node exclude each other',
  ],
])('a kubelet that would not start is refused by the plan (%#)', async (job, message) => {
  expect(await refusalOf(() => planOf(job))).toMatch(message);
});

test('align-by-socket is refused where two sockets share a NUMA node', async () => {
  const machine = machineWith({ sockets: 2 });
  const job = staticWith({ ...on('align-by-socket'), featureGates: { CPUManagerPolicyAlphaOptions: true } });
  expect((await planOf(job, machine)).warnings).toEqual([]);
  for (const cpu of machine.cpus) cpu.numaNode = 0;
  expect(await refusalOf(() => planOf(job, machine))).toMatch('needs a NUMA node for each socket');
});

test('a machine without cgroup.controllers is cgroup v1, which 1.35 takes only with an opt-in', async () => {
  const machine = machineWith({ cgroupVersion: parseMachine('system:Linux').cgroupVersion });
  expect(await refusalOf(() => planOf({ kubernetes: '1.35.0' }, machine))).toMatch('failCgroupV1: false');
  for (const job of [{ kubernetes: '1.34.3' }, { kubernetes: '1.35.0', kubelet: { failCgroupV1: false } }])
    expect((await planOf(job, machine)).machine.cgroupVersion).toBe(1);
});

test.each([{ kubernetes: '1.99' }, { kubeletBinary: process.execPath }])(
  'a kubelet that we cannot know, %j, has the last word on its options',
  async (keys) => {
    const [{ node }] = (await planOf(staticWith(CONFLICT, keys))).experiment.variants;
    expect({ kubernetes: node.kubelet.version, kubeletBinary: node.kubelet.binary }).toMatchObject(keys);
  },
);
