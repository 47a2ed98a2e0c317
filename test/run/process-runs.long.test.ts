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

const programFiles = (name, body, keys = {}) => ({
  [`${name}/main.c`]: `#include <stdio.h>\n#include <stdlib.h>\nint main(int count, char **words) { ${body} }\n`,
  [`${name}/workload.yaml`]: { name, build: { sources: ['main.c'] }, ...keys },
});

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

test('secrets in a job or a flag reach neither the result set nor the terminal', async () => {
  const cwd = folderWith({
    'job.yaml': {
      ...JOB,
      rounds: 1,
      workloads: [
        { path: 'echo', cpus: 1, params: { password: 'hunter2-a' }, env: { API_TOKEN: 'hunter2-b' } },
      ],
      binaries: { mirror: 'http://me:hunter2-c@127.0.0.1:1' },
    },
    ...programFiles('echo', 'for (words++; *words; words++) puts(*words); puts(getenv("HF_TOKEN"));', {
      params: { password: {} },
      args: ['login', '{{password}}'],
    }),
  });
  const flags = [
    '--details',
    '--variant',
    'a:env.HF_TOKEN=hunter2-d',
    '--variant',
    'b:env.HF_TOKEN=hunter2-e',
  ];
  const { exitCode, stdout, stderr } = await nodebench([...RUN, ...flags], { cwd });
  expect(exitCode, stderr).toBe(0);
  const stored = readdirSync(join(cwd, 'out'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  expect(stored).toContain('login\n(hidden)\n(hidden)\n');
  expect([stdout, stderr, ...stored].join()).not.toContain('hunter2');
  expect(stdout).toMatch(/env\.HF_TOKEN: \(hidden:\w+\) → \(hidden:\w+\)/);
});

test("a change to the neighbour's program makes two runs incomparable", async () => {
  const workloads = [{ ...TINY_WORKLOAD, scenarios: ['colocated'], neighbour: { path: 'beside' } }];
  const outs = [];
  for (const body of ['puts("one");', 'puts("two");']) {
    const job = { ...JOB, rounds: 1, variants: [NONE], workloads };
    const cwd = folderWith({ 'job.yaml': job, ...programFiles('beside', body) });
    const { exitCode, stderr } = await nodebench(RUN, { cwd });
    expect(exitCode, stderr).toBe(0);
    outs.push(join(cwd, 'out'));
  }
  expect(await nodebench(['compare', ...outs])).toMatchObject({
    exitCode: 3,
    stderr: expect.stringMatching(/incomparable:\n +npb-cg neighbour image: \w+ → \w+\n\S/),
  });
});

test('bad input exits 2 before anything is written', async () => {
  const cwd = folderWith({ 'job.yaml': { ...JOB, workloads: [{ name: 'npb-cg', cpus: 0.5 }] } });
  const { exitCode, stdout, stderr } = await nodebench(RUN, { cwd });
  expect([exitCode, stdout, readdirSync(cwd)]).toEqual([2, '', ['job.yaml']]);
  expect(stderr).toMatch(/^error: job\.yaml:\d+: npb-cg cannot be pinned[^\n]*\nAsk for whole CPUs[^\n]*$/);
});
