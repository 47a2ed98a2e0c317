import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nodebench, printed, readTrials } from '../support/cli.js';
import { FROZEN_NODES_SCRIPT } from '../support/faults/frozen-nodes.js';
import { folderWith } from '../support/folder.js';
import { expectGuestState, GUEST_JOB, guestState, inGuest } from './support.js';

const JOB = {
  ...GUEST_JOB,
  rounds: 100,
  interleave: 'slices',
  kubelet: { ...GUEST_JOB.kubelet, cpuManagerPolicy: 'static' },
  variants: ['a', 'b'].map((name) => ({ name, env: { CPU_MS: 3000 } })),
  workloads: [{ path: 'paced', args: ['0'], cpus: 2 }],
};

test('on cgroup v2, nodes take turns in slices over SSH, and go when the harness is killed', async () => {
  const before = await guestState();
  const cwd = folderWith({
    'job.yaml': JOB,
    'paced/paced.c': readFileSync(new URL('../e2e/paced.c', import.meta.url)),
    'paced/workload.yaml': { name: 'paced', build: { sources: ['paced.c'] }, memory: '32Mi' },
  });
  const run = nodebench(['run', 'job.yaml', '--out', 'out'], { cwd });
  await printed(run.stderr, /\[2\/200\]/);
  await expect.poll(() => inGuest(FROZEN_NODES_SCRIPT), { timeout: 60_000 }).toMatch(/cgroup\.freeze$/);
  run.kill('SIGKILL');
  await expectGuestState(before);

  const trials = readTrials(join(cwd, 'out')).slice(0, 2);
  expect(new Set(trials.map(({ residentNode }) => residentNode))).toEqual(new Set([0, 1]));
  for (const { interleave, placement, metrics, cause = 'slices' } of trials) {
    // Eight emulated CPUs on fewer real ones may well wait too much for the slices to be believed.
    expect([interleave, placement.cpus, cause]).toEqual(['slices', '2-3', 'slices']);
    // With frozen time in, it would be 2.
    expect(metrics.wall_s / metrics.cpu_s).toBeLessThan(1.5);
  }
});
