import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { nodebench, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { NONE, requirePinning, STATIC, TINY_WORKLOAD } from '../support/node.js';

beforeEach(requirePinning);

const JOB = {
  target: { provider: 'process' },
  variants: [NONE, STATIC],
  scenarios: ['alone'],
  workloads: [TINY_WORKLOAD],
};
const RUN = ['run', 'job.yaml', '--out', 'out'];

test('plain processes are pinned under static, beside each kind of neighbour, and marked as no Kubernetes', async () => {
  const scenarios = ['alone', 'aggressor', 'memory-aggressor', 'colocated'];
  const cwd = folderWith({ 'job.yaml': { ...JOB, rounds: 1, scenarios } });
  const { exitCode, stdout, stderr } = await nodebench(RUN, { cwd });
  expect(exitCode, stderr).toBe(0);
  expect(stdout).toContain('no Kubernetes');
  expect(stderr).toMatch(/^\[1\/8\] round 1\/1, .* left\)$/m);
  const trials = readTrials(join(cwd, 'out'));
  expect(trials.map(({ status }) => status)).toEqual(Array(8).fill('ok'));
  for (const { variant, scenario, placement, metrics, missing } of trials) {
    expect(placement.exclusive).toBe(variant === 'static');
    expect(metrics.neighbour_work_per_s > 0).toBe(scenario !== 'alone');
    expect([metrics.throttled_s, missing.throttled_s]).toEqual([
      undefined,
      expect.stringContaining('cgroup'),
    ]);
  }
});

test('--timeout ends a run early and leaves it readable', async () => {
  const cwd = folderWith({ 'job.yaml': { ...JOB, rounds: 1000 } });
  const { exitCode, stderr } = await nodebench([...RUN, '--timeout', '12s'], { cwd });
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining('time limit')]);
  expect(readRun(join(cwd, 'out')).status).toBe('incomplete');
  expect((await nodebench(['compare', 'out'], { cwd })).exitCode).toBe(0);
});

test('secrets in a job never reach the result set', async () => {
  const workloads = [{ ...TINY_WORKLOAD, env: { API_TOKEN: 'hunter2' } }];
  const cwd = folderWith({
    'job.yaml': { ...JOB, rounds: 1, workloads, binaries: { mirror: 'http://me:hunter2@127.0.0.1:1' } },
  });
  expect((await nodebench(RUN, { cwd })).exitCode).toBe(0);
  for (const file of ['run.json', 'report.html'])
    expect(readFileSync(join(cwd, 'out', file), 'utf8')).not.toContain('hunter2');
});

test('bad input exits 2 before anything is written', async () => {
  const cwd = folderWith({ 'job.yaml': { ...JOB, workloads: [{ name: 'npb-cg', cpus: 0.5 }] } });
  const { exitCode, stdout, stderr } = await nodebench(RUN, { cwd });
  expect([exitCode, stdout, readdirSync(cwd)]).toEqual([2, '', ['job.yaml']]);
  expect(stderr).toMatch(/^error: job\.yaml:\d+: npb-cg cannot be pinned[^\n]*\nAsk for whole CPUs[^\n]*$/);
});
