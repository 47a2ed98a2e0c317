import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readResultSet } from '../../src/result/reader.js';
import { nodebench } from '../support/cli.js';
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
