import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nodebench, printed, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { SMALL_JOB } from '../support/small-job.js';

// Its figures are printed, not timed, so that a busy machine cannot change a verdict.
const PROGRAM = String.raw`#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **words) {
  double planted = atof(getenv("FACTOR")), noise = getpid() * 2654435761u % 1000 + 1;
  printf("{\"cost_s\": %f}\n", words[1][0] == 'c' ? planted : noise);
}`;

function folderFor(workloads, keys = {}) {
  const job = {
    ...SMALL_JOB,
    rounds: undefined,
    budget: '1m',
    variants: [1, 2].map((factor) => ({ name: `x${factor}`, env: { FACTOR: factor } })),
    workloads: workloads.map((kind) => ({ path: '.', as: kind, args: [kind] })),
    ...keys,
  };
  const definition = { name: 'cost', build: { sources: ['main.c'] }, metrics: { cost_s: { unit: 's' } } };
  return folderWith({ 'job.yaml': job, 'workload.yaml': definition, 'main.c': PROGRAM });
}

const RUN = ['run', 'job.yaml', '--out', 'out'];

test('a run stops at the first look that settles everything, and its gate fails', async () => {
  const cwd = folderFor(['clear']);
  expect((await nodebench(RUN, { cwd })).stdout).toMatch(/clear\s+is\s+worse\s+under\s+x2/);
  expect(readRun(join(cwd, 'out'))).toMatchObject({
    status: 'complete',
    rounds: 9,
    budget: { seconds: 60, settled: [{ workload: 'clear', round: 9 }] },
  });
  const [row] = JSON.parse(
    (await nodebench(['compare', 'out', '--format', 'json'], { cwd })).stdout,
  ).comparisons;
  // Nine pairs that agree, at a look with a tenth of the error rate.
  expect(row.p).toBeCloseTo((10 * 2) / 2 ** 9, 10);
  expect((await nodebench(['check', 'out'], { cwd })).exitCode).toBe(1);
});

test('the time goes to the open case, also after an interruption', async () => {
  const cwd = folderFor(['clear', 'noisy']);
  const interruptAt = async (args, round) => {
    const running = nodebench(args, { cwd });
    await printed(running.stderr, new RegExp(`round ${round}/`));
    running.kill('SIGINT');
    await running;
  };
  await interruptAt(RUN, 12);
  await interruptAt([...RUN, '--resume'], 25);
  const roundsOf = (name) =>
    readTrials(join(cwd, 'out')).flatMap(({ workload, variant, round }) =>
      workload === name && variant === 'x1' ? round : [],
    );
  expect(roundsOf('clear')).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  expect(roundsOf('noisy').slice(0, 24)).toEqual([...Array(24).keys()].map((index) => index + 1));
  expect((await nodebench(['check', 'out'], { cwd })).stdout).toMatch(/FAIL/);
});

test('--budget replaces rounds, and ends a run that nothing settles', async () => {
  const cwd = folderFor(['noisy'], { budget: undefined, rounds: 1000 });
  const { stderr } = await nodebench([...RUN, '--budget', '1s'], { cwd });
  expect(stderr).toContain('may be too short for a verdict');
  const { status, rounds, job } = readRun(join(cwd, 'out'));
  expect([status, job.budget, job.rounds]).toEqual(['complete', '1s', undefined]);
  expect(readTrials(join(cwd, 'out'))).toHaveLength(2 * rounds);
});

test('a job that gives both is refused', async () => {
  const { stderr, exitCode } = await nodebench(['plan', 'job.yaml'], {
    cwd: folderFor(['clear'], { rounds: 3 }),
  });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('budget and rounds each say')]);
});
