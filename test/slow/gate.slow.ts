import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readResultSet } from '../../src/result/reader.js';
import { nodebench, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { requireNode } from '../support/node.js';
import { savedSet } from '../support/result-sets.js';

test('check fails a variant made twice as slow, and passes an identical one', async (context) => {
  await requireNode(context);
  const job = {
    rounds: 7,
    kubelet: { cpuCFSQuota: false },
    variants: [{ name: 'base' }, { name: 'twin' }, { name: 'slow', kubelet: { cpuCFSQuota: true } }],
    scenarios: ['alone'],
    workloads: [{ name: 'npb-cg', params: { class: 'A' }, cpus: '500m' }],
    gate: { threshold: '25%' },
  };
  const cwd = folderWith({ 'job.yaml': job });
  const run = await nodebench(['run', 'job.yaml', '--out', 'out'], { cwd });
  expect(run.exitCode, run.stderr).toBe(0);
  const set = await readResultSet(join(cwd, 'out'));
  // One run serves both questions, since every kubelet start takes seconds.
  const checkWithout = async (left) => {
    const variants = set.run.variants.filter(({ name }) => name !== left);
    const trials = set.trials.filter(({ variant }) => variant !== left);
    return nodebench(['check', await savedSet(context, { ...set, run: { ...set.run, variants }, trials })]);
  };

  const slow = await checkWithout('twin');
  expect(slow.exitCode, slow.stdout).toBe(1);
  expect(slow.stdout).toMatch(/slow against base.*Worse/s);
  expect(slow.stdout).toContain('nodebench-maintainers');
  const twin = await checkWithout('slow');
  expect(twin.exitCode, twin.stdout).toBe(0);
});

test('release-regression finds that pinned pods lose their CFS quota from 1.32 to 1.33', async (context) => {
  await requireNode(context);
  const out = join(folderWith(), 'out');
  const { exitCode, stdout, stderr } = await nodebench([
    'run',
    'release-regression',
    '--details',
    '--rounds',
    '1',
    '--out',
    out,
  ]);
  expect(exitCode, stderr).toBe(0);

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
