import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { planCommand } from '../../src/cli/plan.js';
import { localHost } from '../../src/host/local.js';
import { loadJob } from '../../src/job/load.js';
import { runJob } from '../../src/run/run.js';
import { runCommands } from '../support/commands.js';
import { folderWith } from '../support/folder.js';

beforeEach(({ skip }) => skip(process.platform !== 'linux', 'the local provider needs Linux'));

function plan(keys, files = {}) {
  const job = { variants: [{ name: 'a' }], scenarios: ['alone'], workloads: [{ name: 'npb-cg' }], ...keys };
  const folder = folderWith({ 'job.yaml': job, ...files });
  return runCommands([planCommand()], ['plan', join(folder, 'job.yaml')]);
}

const planKubelet = (content) =>
  plan({ variants: [{ name: 'a', kubeletBinary: 'kubelet' }] }, { kubelet: content });

test('beside another kubelet a job can be planned, and not run', async () => {
  // A real process of that name would stop every node on this machine from starting.
  const run = localHost.run.bind(localHost);
  const spy = vi
    .spyOn(localHost, 'run')
    .mockImplementation((command, options) =>
      run(command.join().includes('kubelet.sock') ? ['echo', 'process 7'] : command, options),
    );
  onTestFinished(() => spy.mockRestore());
  for (const provider of ['auto', 'local'])
    expect(await plan({ target: { provider } })).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('provider local'),
    });
  await expect(runJob(await loadJob('quick', { provider: 'auto' }), { out: folderWith() })).rejects.toThrow(
    'Another kubelet is running',
  );
});

test.each([
  ['1.34.3', { featureGates: { EventedPleg: true } }, 'has no feature gate EventedPleg'],
  [
    '1.31.4',
    { cpuManagerPolicy: 'static', cpuManagerPolicyOptions: { 'strict-cpu-reservation': true } },
    'has no option strict-cpu-reservation',
  ],
  ['1.34.3', { topologyManagerScope: 'pod' }, 'topologyManagerScope in variant b cannot act'],
])('what kubelet %s lacks or would ignore is refused: %j', async (kubernetes, kubelet, message) => {
  expect(await plan({ kubernetes, variants: [{ name: 'a' }, { name: 'b', kubelet }] })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(message),
  });
});

test('a compiler that is not installed is warned of', async () => {
  expect(await plan({ compiler: 'absent-cc -O2' })).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('needs a C compiler, and there is no absent-cc.'),
  });
  expect(await plan({ compiler: 'sh' })).toMatchObject({ exitCode: 0, stderr: '' });
});

test('a kubeletBinary that is no kubelet is refused at its line', async () => {
  const program = readFileSync('/bin/ls');
  expect(await planKubelet(program)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/job\.yaml:3: .*kubelet is not a kubelet\./),
  });
  expect((await planKubelet('kind: KubeletConfiguration')).stderr).toContain('is not a Linux program');
  for (const content of [
    Buffer.concat([program, Buffer.from('k8s.io/kubernetes/cmd/kubelet/app.Run')]),
    '#!/bin/sh\nexit 1',
  ])
    expect((await planKubelet(content)).exitCode).toBe(0);
});

test('a pod manifest given as a job is told why it cannot be one', async () => {
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p' }, spec: { containers: [] } };
  expect(await plan({}, { 'job.yaml': pod })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("the workload's `manifest`"),
  });
});

test('a time that rests on a guess says so', async () => {
  const own = { name: 'own', binary: '/bin/true' };
  const workloads = [{ name: 'npb-cg' }, own, { ...own, name: 'timed', duration: '2s' }];
  expect((await plan({ workloads })).stdout).toMatch(/\nThat guesses 5s for each trial of own\.\n?$/);
  expect((await plan({})).stdout).not.toContain('guesses');
});

test('a load without a check gets a warning', async () => {
  const load = { binary: '/bin/true', args: ['{{server}}'], metrics: { rate_per_s: { unit: 'requests/s' } } };
  const stderrWith = async (load) =>
    (await plan({ workloads: [{ name: 'own', binary: '/bin/true', port: 80, load }] })).stderr;
  expect(await stderrWith(load)).toContain('Nothing checks the replies of own');
  expect(await stderrWith({ ...load, check: { pattern: 'errors: 0' } })).not.toContain('Nothing checks');
});
