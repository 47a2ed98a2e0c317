import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { packagePath } from '../../../src/base/package.js';
import { nodebench, readRun, readTrials } from '../../support/cli.js';
import { folderWith } from '../../support/folder.js';
import { savedSet, syntheticSet } from '../../support/result-sets.js';
import { SMALL_JOB } from '../../support/small-job.js';

const OLD_RESULTS = packagePath('test/releases/7d98528/results');

/** Its metric is the length of its token, which shows what it was given. */
const program = (extra = 0) => `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) { printf("length %zu\\n", strlen(getenv("API_TOKEN")) + ${extra}); }
`;
const WORKLOAD = {
  name: 'spin',
  build: { sources: ['main.c'] },
  metrics: { length_count: { unit: 'count', better: 'lower', pattern: 'length (\\d+)' } },
};
const jobWith = (token, more = {}) => ({
  ...SMALL_JOB,
  rounds: 1,
  workloads: [{ path: 'spin', cpus: 1, env: { API_TOKEN: token } }],
  ...more,
});
const FILES = { 'jobs/spin/workload.yaml': WORKLOAD, 'jobs/spin/main.c': program() };
const lengthsIn = (directory) => readTrials(directory).map(({ metrics }) => metrics.length_count);

async function succeeding(line, cwd) {
  const result = await nodebench(line.split(' '), { cwd });
  expect(result.exitCode, result.stderr).toBe(0);
  return result;
}

test('a run is repeated with its flags and secrets, and what has changed or gone since is named', async () => {
  const cwd = folderWith({ ...FILES, 'jobs/job.yaml': jobWith('hunter2') });
  await succeeding('run jobs/job.yaml --variant x --variant y --out first', cwd);
  mkdirSync(join(cwd, 'elsewhere'));
  const same = await succeeding('run ../first --out ../same', join(cwd, 'elsewhere'));
  expect(same.stderr).not.toMatch(/since|differs|Secrets/);
  expect(same.stderr).toContain('nodebench compare ../first ../same');
  expect(readRun(join(cwd, 'same')).job).toEqual(readRun(join(cwd, 'first')).job);
  expect(lengthsIn(join(cwd, 'same'))).toEqual([7, 7]);
  expect((await succeeding('plan same', cwd)).stderr).not.toMatch(/since|gone|Secrets/);
  expect((await succeeding('run first --resume', cwd)).stderr).toContain('first is complete already');

  writeFileSync(
    join(cwd, 'jobs/job.yaml'),
    stringify(jobWith('correct-horse', { scenarios: ['colocated'] })),
  );
  writeFileSync(join(cwd, 'jobs/spin/main.c'), program(100));
  const { stderr } = await succeeding('run first --out later', cwd);
  expect(stderr).toContain('jobs/job.yaml differs from the stored job in scenarios.');
  expect(stderr).toContain('have changed, taken from jobs/job.yaml: workloads[0].env.API_TOKEN.');
  expect(stderr).toMatch(/Changed since first: spin digest: \S+ → /);
  expect(lengthsIn(join(cwd, 'later'))).toEqual([113, 113]);
  expect(readRun(join(cwd, 'later')).warnings).toContainEqual(
    expect.objectContaining({ code: 'changed-since' }),
  );
  expect(stderr + readFileSync(join(cwd, 'later/run.json'), 'utf8')).not.toMatch(/hunter2|correct-horse/);

  rmSync(join(cwd, 'jobs/spin'), { recursive: true });
  expect(await nodebench(['plan', 'first'], { cwd })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(
      /error: first\/run\.json, job\.workloads\[0\]\.path: .*spin.*\nPaths are relative to jobs\/job\.yaml/,
    ),
  });
  rmSync(join(cwd, 'jobs/job.yaml'));
  expect(await nodebench(['run', 'first'], { cwd })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/jobs\/job\.yaml is gone[^]*Cannot repeat first.*env\.API_TOKEN/),
  });
});

test('a sweep stays one, also of a secret', async () => {
  const sweep = { 'env.API_TOKEN': ['hunter2', 'correct-horse'] };
  const cwd = folderWith({ ...FILES, 'jobs/job.yaml': jobWith(undefined, { variants: undefined, sweep }) });
  await succeeding('run jobs/job.yaml --out first', cwd);
  const { stdout, stderr } = await succeeding('run first --out again', cwd);
  expect(stdout).toContain('a sweep of env.API_TOKEN');
  expect(stderr).not.toMatch(/since|differs|Secrets/);
  expect(readRun(join(cwd, 'again')).variants).toEqual(readRun(join(cwd, 'first')).variants);
  expect(lengthsIn(join(cwd, 'again')).toSorted((a, b) => a - b)).toEqual([7, 13]);
  expect(stdout + readFileSync(join(cwd, 'again/run.json'), 'utf8')).not.toMatch(/hunter2|correct-horse/);
});

test('the folder of several targets is repeated whole, with no job file left', async () => {
  const targets = ['left', 'right'].map((name) => ({ name, provider: 'process' }));
  const cwd = folderWith({ 'job.yaml': { ...SMALL_JOB, rounds: 1, target: undefined, targets } });
  await succeeding('run job.yaml --out first', cwd);
  rmSync(join(cwd, 'job.yaml'));
  expect((await succeeding('run first --out again', cwd)).stderr).toContain('right: job.yaml is gone.');
  expect(readRun(join(cwd, 'again/right')).job).toEqual(readRun(join(cwd, 'first/right')).job);
  rmSync(join(cwd, 'first/left'), { recursive: true });
  expect((await nodebench(['plan', 'first'], { cwd })).stderr).toContain('no run of target left');
  await succeeding('plan first --target right', cwd);
});

test("an earlier release's runs are planned again, given the job file that holds their secrets", async () => {
  const cwd = folderWith({ 'spin/workload.yaml': WORKLOAD, 'spin/main.c': program() });
  cpSync(OLD_RESULTS, join(cwd, 'results'), { recursive: true });
  const example = await succeeding('plan results/example --provider process', cwd);
  expect(example.stdout).toContain('wide-deep');
  expect(example.stderr).toContain('Changed since results/example: provider: local → process');

  const refused = await nodebench(['plan', 'results/failed-trial'], { cwd });
  expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringMatching(/API_TOKEN, .*MAX_TOKENS/)]);
  const { job } = readRun(join(cwd, 'results/failed-trial'));
  job.workloads[0].env = { API_TOKEN: 'hunter2', MAX_TOKENS: 5 };
  writeFileSync(join(cwd, 'job.yaml'), stringify(job));
  expect((await succeeding('plan results/failed-trial', cwd)).stderr).toContain(
    'Secrets that may have changed',
  );
});

test('imported results are refused, since they have no job', async (context) => {
  const directory = await savedSet(context, syntheticSet({ run: { provider: 'import' } }));
  const { exitCode, stderr } = await nodebench(['run', directory]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('holds no job to repeat')]);
});
