import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../support/folder.js';
import { planOf, refusalOf } from '../support/plans.js';

const fileWith = (content) => join(folderWith({ config: content }), 'config');
const jobOf = (a, b, shared = {}) => ({
  variants: [
    { name: 'a', ...a },
    { name: 'b', ...b },
  ],
  ...shared,
});
const warningsOf = async (job, code) =>
  (await planOf(job)).warnings.filter((each) => each.code === code).map(({ message }) => message);
const SYSTEMD =
  '[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]\nSystemdCgroup = true';
const driver = (cgroupDriver) => ({ kubelet: { cgroupDriver } });

test.each([
  ['cgroupDriver, for which the node keeps its own values', () => jobOf({}, driver('systemd'))],
  ['cgroupDriver, for which', () => jobOf(driver('cgroupfs'), driver('systemd'))],
  ['--root-dir, for which', () => jobOf({ kubeletArgs: ['--root-dir=/fast'] }, {})],
  ['plugins.io.containerd', () => jobOf({}, { runtime: { config: fileWith(SYSTEMD) } })],
  [
    'cpuManagerPolicy, which the job overrides',
    () =>
      jobOf(
        {},
        { kubeletFile: fileWith({ cpuManagerPolicy: 'static' }) },
        { kubelet: { cpuManagerPolicy: 'none' } },
      ),
  ],
  [
    'maxPods, which the job overrides',
    () => jobOf({}, { kubelet: { maxPods: 50 } }, { kubeletArgs: ['--max-pods=9'] }),
  ],
  [
    'singleProcessOOMKill, which this kubelet lacks',
    () => jobOf({}, { kubeletFile: fileWith({ singleProcessOOMKill: true }) }, { kubernetes: '1.31.4' }),
  ],
])('variants that differ only in %s are refused', async (message, job) => {
  expect(await refusalOf(() => planOf(job()))).toContain(
    `variants a and b would run alike: they differ only in ${message}`,
  );
});

test.each([
  ['are written alike', driver('systemd'), driver('systemd')],
  ['spell out a default', {}, { kubelet: { syncFrequency: '0s' } }],
  ['also differ in a setting', {}, { kubelet: { cgroupDriver: 'systemd', maxPods: 9 } }],
  ['also differ in their pods', {}, { ...driver('systemd'), env: { MODE: 'b' } }],
  [
    'each reserve their own CPU',
    { kubelet: { reservedSystemCPUs: '0' } },
    { kubelet: { reservedSystemCPUs: '1' } },
  ],
])('variants that %s are planned', async (_, a, b) => {
  expect(await warningsOf(jobOf(a, b), 'variants-alike')).toEqual([]);
});

test('a reservation that is the only difference, and so goes to both, draws a warning', async () => {
  expect(await warningsOf(jobOf({}, { kubelet: { reservedSystemCPUs: '1' } }), 'variants-alike')).toEqual([
    expect.stringContaining('give each its own'),
  ]);
});

test("a warning names just those of a variant's settings that the job changes", async () => {
  const kubeletFile = fileWith({
    maxPods: 50,
    eventBurst: 7,
    kubeAPIQPS: 9,
    systemReserved: { memory: '1Gi' },
  });
  const shared = {
    kubelet: { maxPods: 60, systemReserved: { pid: '100' } },
    kubeletArgs: ['--event-burst=7'],
  };
  expect(await warningsOf(jobOf({}, { kubeletFile }, shared), 'setting-overridden')).toEqual([
    expect.stringMatching(/variant b.*: maxPods\.$/),
  ]);
});
