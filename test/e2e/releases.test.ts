import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { digestOfFile } from '../../src/base/digest.js';
import { nodebench, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { requireNode, TINY_WORKLOAD } from '../support/node.js';
import { kubeletThatDoesNotPin } from '../support/kubelets.js';

beforeEach(requireNode);

async function run(cwd, args) {
  const result = await nodebench(['run', ...args, '--out', 'out'], { cwd });
  expect(result.exitCode, result.stderr).toBe(0);
  return join(cwd, 'out');
}

test('kubelet 1.29.4 pins pods under an API server three minor versions newer', async () => {
  const job = { kubelet: { cpuManagerPolicy: 'static' }, scenarios: ['alone'], workloads: [TINY_WORKLOAD] };
  const variants = ['--variant', 'old:kubernetes=1.29.4', '--variant', 'new:kubernetes=1.32.3'];
  const out = await run(folderWith({ 'job.yaml': job }), ['job.yaml', '--rounds', '1', ...variants]);

  expect(readRun(out).fingerprint.variants.old.kubelet.version).toBe('1.29.4');
  const pinned = { status: 'ok', placement: { exclusive: true, quotaCpus: 1 } };
  expect(readTrials(out)).toMatchObject([pinned, pinned]);
});

test('a patched 1.34.3 that reports static and does not pin is told apart by digest, and fails check', async () => {
  const job = { kubelet: { cpuManagerPolicy: 'static' }, scenarios: ['alone'], workloads: [TINY_WORKLOAD] };
  const cwd = folderWith({ 'job.yaml': job });
  const patched = await kubeletThatDoesNotPin(cwd);
  const variants = ['--variant', 'stock:kubernetes=1.34.3', '--variant', `patched:kubeletBinary=${patched}`];
  const out = await run(cwd, ['job.yaml', '--rounds', '2', ...variants]);

  const recorded = readRun(out).fingerprint.variants;
  expect(recorded.patched.kubelet).toEqual({ version: '1.34.3', digest: await digestOfFile(patched) });
  expect(recorded.stock.kubelet.version).toBe('1.34.3');
  expect(recorded.stock.kubelet.digest).not.toBe(recorded.patched.kubelet.digest);
  expect(recorded.patched.kubeletConfig.cpuManagerPolicy).toBe('static');
  const check = await nodebench(['check', out]);
  expect(check.exitCode).toBe(1);
  expect(check.stdout).toContain('The placement proof failed in 2 of 2 trials under patched');
  expect(check.stdout).toContain('nodebench-maintainers');
});
