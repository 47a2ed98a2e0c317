import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nodebench, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { requireNode, STATIC, TINY_WORKLOAD } from '../support/node.js';
import { GUEST_JOB, SSH_TARGET } from './support.js';

const { kubelet, timeouts } = GUEST_JOB;
const GUEST = {
  name: 'guest',
  ...SSH_TARGET,
  overrides: { kubelet, timeouts, workloads: { 'npb-cg': { cpus: 2 } } },
};
const JOB = {
  rounds: 1,
  variants: [STATIC],
  scenarios: ['alone'],
  workloads: [
    { ...TINY_WORKLOAD, secrets: { login: { mountPath: '/login', data: { token: { file: 'token' } } } } },
  ],
};

test('two targets that lead to one host take turns', async () => {
  const targets = [GUEST, { ...GUEST, name: 'twin' }];
  const cwd = folderWith({ 'job.yaml': { ...JOB, targets }, token: 'correct-horse' });
  const { stdout, stderr } = await nodebench(['plan', 'job.yaml'], { cwd });
  expect(stdout, stderr).toContain('Target guest (takes turns with twin)');
});

test('one job runs here and on an SSH host, each with its own values, and names the unreachable target', async (context) => {
  await requireNode(context);
  const gone = { name: 'gone', provider: 'ssh', host: 'ssh://127.0.0.1:1', configFile: '/dev/null' };
  const targets = [{ name: 'here', provider: 'local' }, GUEST, gone];
  const cwd = folderWith({ 'job.yaml': { ...JOB, targets }, token: 'correct-horse' });
  const { exitCode, stderr } = await nodebench(['run', 'job.yaml', '--out', 'out'], { cwd });
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('1 of 3 targets failed: gone.')]);

  const [here, guest] = ['here', 'guest'].map((name) => join(cwd, 'out', name));
  expect(readTrials(here)).toMatchObject([{ status: 'ok', placement: { exclusive: true } }]);
  expect(readTrials(guest)).toMatchObject([{ status: 'ok', placement: { exclusive: true, cpus: '2-3' } }]);
  expect(readRun(guest).startedAt >= readRun(here).finishedAt).toBe(true);
  expect(readFileSync(join(cwd, 'out/report.html'), 'utf8')).toMatch(/local node[^]*ssh node, 8 CPUs/);
});
