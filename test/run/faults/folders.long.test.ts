import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeEach, expect, test } from 'vitest';
import { packagePath } from '../../../src/base/package.js';
import { readRun } from '../../support/cli.js';
import { GatedJob, ON_PROCESSES } from '../../support/faults/gated-job.js';
import { interruptAt } from '../../support/faults/signals.js';
import { requirePinning } from '../../support/node.js';

beforeEach(requirePinning);

async function winnerOf(job, flags) {
  const { winner, loser } = await job.race(flags);
  expect(loser).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(`Another run is writing to ${job.out}.`),
  });
  return { run: winner };
}

test('of two runs that start or resume in one folder at once, one has it to itself', async () => {
  const job = new GatedJob(ON_PROCESSES);
  const { run } = await winnerOf(job, []);
  await job.finishTrials(run, 3);
  await job.measuring(run);
  await job.expectRefusal(['--resume'], 'Another run is writing');
  run.kill('SIGKILL');
  await run;
  await job.finish((await winnerOf(job, ['--resume'])).run);
  expect(job.superseded()).toMatchObject([{ round: 2 }]);

  await job.expectRefusal([], 'already holds a result set');
  rmSync(join(job.out, 'run.json'));
  await job.expectRefusal(['--resume'], 'already holds a result set');
});

test('a job with several targets has its folder to itself too', async () => {
  const job = new GatedJob({ targets: [{ name: 'here', provider: 'process' }] });
  const { run } = await winnerOf(job, []);
  await job.measuring(run);
  run.kill('SIGTERM');
  expect((await run).exitCode).toBe(143);
});

test('--resume refuses, and names, a change to the job, a source file, nodebench or the machine', async () => {
  const job = new GatedJob(ON_PROCESSES);
  await interruptAt(job, 'measuring', { signal: 'SIGHUP', to: 'its process group' });
  async function expectRefusalAfter(path, edit, message) {
    const original = readFileSync(path, 'utf8');
    writeFileSync(path, edit(original));
    await job.expectRefusal(['--resume'], message);
    writeFileSync(path, original);
  }

  await job.expectRefusal(['--resume', '--rounds', '5'], 'the job changed since this run began: rounds.');
  await expectRefusalAfter(
    join(job.cwd, 'gate/gate.c'),
    (source) => source.replace('return 0', 'return 1'),
    'the workloads changed since this run began: gate.',
  );
  // As if the folder had come from an earlier release, or from another machine.
  const { fingerprint, ...run } = readRun(job.out);
  const stored = (keys, machine) => () =>
    JSON.stringify({
      ...run,
      ...keys,
      fingerprint: { ...fingerprint, machine: { ...fingerprint.machine, ...machine } },
    });
  await expectRefusalAfter(
    join(job.out, 'run.json'),
    stored({ nodebenchVersion: '0.0.1' }, {}),
    'the binaries changed since this run began: nodebench.',
  );
  const { memoryBytes } = fingerprint.machine;
  await expectRefusalAfter(
    join(job.out, 'run.json'),
    stored({}, { kernel: '5.4.0', memoryBytes: memoryBytes / 2 }),
    'the machine changed since this run began: memoryBytes, kernel.',
  );

  // A reboot moves the count of memory a little, and a power cut can tear the last line.
  writeFileSync(join(job.out, 'run.json'), stored({}, { memoryBytes: memoryBytes - 8192 })());
  appendFileSync(join(job.out, 'trials.jsonl'), '{"round":2,"vari');
  expect((await job.finish()).stderr.match(/^\[\d\/4\]/gm)).toEqual(['[3/4]', '[4/4]']);
});

test('a run first removes what dead runs journalled, and goes on if it cannot', async () => {
  const job = new GatedJob({ ...ON_PROCESSES, rounds: 1 }, { files: { left: '' } });
  const left = join(job.cwd, 'left');
  const resources = [
    { kind: 'file', description: 'left', remove: { command: ['rm', left] } },
    { kind: 'file', description: 'stuck', remove: { command: ['false'] } },
  ];
  const script = `for (const each of ${JSON.stringify(resources)}) await (await import(process.argv[1])).journalResource(each)`;
  await execa('node', ['--input-type=module', '-e', script, packagePath('dist/provider/journal.js')], {
    env: job.env,
  });

  const { stderr } = await job.finish(job.start());
  expect(stderr).toContain('Removing file left, which an earlier run left');
  expect(stderr).toContain('warning: Cannot remove file stuck.');
  expect(existsSync(left)).toBe(false);
});
