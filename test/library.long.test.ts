import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../src/base/package.js';
import * as library from '../src/index.js';
import { folderWith } from './support/folder.js';
import { libraryExample } from './support/markdown.js';
import { syntheticSet } from './support/result-sets.js';
import { SMALL_JOB } from './support/small-job.js';

const { compareRuns, loadJob, NodebenchError, planJob, readResultSet, runJob } = library;

test('it exports these names and no others', () => {
  expect(Object.keys(library).sort()).toEqual([
    'NodebenchError',
    'compareRuns',
    'compareVariants',
    'loadJob',
    'planJob',
    'readResultSet',
    'runJob',
  ]);
});

test.runIf(process.platform === 'linux')(
  'the manual’s example runs a job, and reports a bad one',
  async () => {
    const cwd = folderWith({ 'example.mjs': libraryExample(), 'job.yaml': SMALL_JOB });
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(packagePath('.'), join(cwd, 'node_modules/kube-nodebench'));
    const example = (job) => execa(process.execPath, ['example.mjs', job], { cwd, reject: false });

    expect(await example('job.yaml')).toMatchObject({
      exitCode: 0,
      stderr: '',
      stdout: 'small: 4 trials on process\n1/4 ok\n2/4 ok\n3/4 ok\n4/4 ok\nnpb-cg time_s: inconclusive',
    });
    expect(await example('quack')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('quick?') });
  },
);

test.runIf(process.platform === 'linux')('an aborted run can be read, and then resumed', async () => {
  const folder = folderWith({ 'job.yaml': SMALL_JOB });
  const out = join(folder, 'out');
  const job = await loadJob(join(folder, 'job.yaml'), { rounds: 3 });
  const controller = new AbortController();
  const reason = new Error('enough');
  const onEvent = (event) => event.type === 'trial' && event.done === 2 && controller.abort(reason);

  await expect(runJob(job, { out, signal: controller.signal, onEvent })).rejects.toBe(reason);
  const stopped = await readResultSet(out);
  expect([stopped.run.status, stopped.trials.length]).toEqual(['incomplete', 2]);
  await expect(runJob(job, { out })).rejects.toMatchObject({
    hint: expect.stringMatching(/`out`.*`resume`/),
  });
  const resumed = await runJob(job, { out, resume: true });
  expect([resumed.run.status, resumed.trials.length]).toEqual(['complete', 6]);
});

test('a hint names the option, not the command line’s flag', () => {
  expect(() => compareRuns(syntheticSet(), syntheticSet({ run: { provider: 'process' } }))).toThrow(
    expect.objectContaining({ code: 'run', hint: expect.stringContaining('pass `force` to') }),
  );
});

test('a job made by hand is refused', async () => {
  await expect(planJob({ name: 'quick', path: 'quick.yaml' })).rejects.toBeInstanceOf(NodebenchError);
});
