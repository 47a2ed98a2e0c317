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
  return { stdout: result.stdout, out: join(cwd, 'out') };
}

test('release-regression finds that pinned pods lose their CFS quota from 1.32 to 1.33', async () => {
  const { out, stdout } = await run(folderWith(), ['release-regression', '--rounds', '1']);

  const trials = readTrials(out);
  expect(trials.filter(({ status }) => status !== 'ok')).toEqual([]);
  const pinned = trials.filter(({ placement }) => placement?.exclusive);
  expect(pinned).toHaveLength(8);
  const { fingerprint, workloads } = readRun(out);
  for (const { variant, placement } of pinned)
    expect(placement.quotaCpus).toBe(variant === '1.32.3' ? workloads[0].cpus : null);
  expect(fingerprint.variants).toMatchObject({
    '1.32.3': { kubelet: { version: '1.32.3' } },
    '1.33.4': { kubelet: { version: '1.33.4' } },
  });
  expect(fingerprint.components['kube-apiserver'].version).toBe('1.33.4');
  expect(stdout).toMatch(/CFS quota.*under 1\.32\.3.*under\s+1\.33\.4/s);
  expect(stdout.indexOf('CFS quota')).toBeLessThan(stdout.indexOf('time_s'));
});

test('kubelet 1.29.4 pins pods under an API server three minor versions newer', async () => {
  const job = { kubelet: { cpuManagerPolicy: 'static' }, scenarios: ['alone'], workloads: [TINY_WORKLOAD] };
  const variants = ['--variant', 'old:kubernetes=1.29.4', '--variant', 'new:kubernetes=1.32.3'];
  const { out } = await run(folderWith({ 'job.yaml': job }), ['job.yaml', '--rounds', '1', ...variants]);

  expect(readRun(out).fingerprint.variants.old.kubelet.version).toBe('1.29.4');
  const pinned = { status: 'ok', placement: { exclusive: true, quotaCpus: 1 } };
  expect(readTrials(out)).toMatchObject([pinned, pinned]);
});

test('a patched 1.34.3 that reports static and does not pin is told apart by digest, and fails check', async () => {
  const job = { kubelet: { cpuManagerPolicy: 'static' }, scenarios: ['alone'], workloads: [TINY_WORKLOAD] };
  const cwd = folderWith({ 'job.yaml': job });
  const patched = await kubeletThatDoesNotPin(cwd);
  const variants = ['--variant', 'stock:kubernetes=1.34.3', '--variant', `patched:kubeletBinary=${patched}`];
  const { out } = await run(cwd, ['job.yaml', '--rounds', '2', ...variants]);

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
