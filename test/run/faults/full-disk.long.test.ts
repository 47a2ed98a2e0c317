import { existsSync, readdirSync, readFileSync, statfsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { nodebench, readRun } from '../../support/cli.js';
import { GatedJob, ON_PROCESSES } from '../../support/faults/gated-job.js';
import { pauseOf, pausingBefore } from '../../support/faults/signals.js';
import { smallDisk } from '../../support/faults/small-disk.js';
import { requirePinning } from '../../support/node.js';
import { send } from '../../support/processes.js';

beforeEach(requirePinning);

async function expectFull(run, path) {
  const { exitCode, stderr } = await run;
  expect(stderr.split('\n').slice(-2)).toEqual([
    `error: Cannot write to ${path}: the disk is full.`,
    'Free some space on it.',
  ]);
  expect(exitCode).toBe(3);
  return stderr;
}

test('a disk that fills before, during and after the trials costs no finished one', async (context) => {
  const disk = await smallDisk(context);
  const { bsize } = statfsSync(disk.path);
  context.skip(bsize !== 4096, 'It needs blocks of 4 KiB.');
  const job = new GatedJob({ ...ON_PROCESSES, rounds: 9 }, { out: join(disk.path, 'out') });
  const trialsFile = join(job.out, 'trials.jsonl');

  disk.fill();
  await expectFull(job.start(), job.out);
  expect(existsSync(job.out)).toBe(false);

  // Each trial has room for its log, until one's line needs a third block.
  disk.free();
  const torn = job.start();
  await job.measuring(torn);
  while (statSync(trialsFile).size <= bsize) await job.finishTrials(torn, 1);
  for (let isStored = true; isStored;) {
    await job.measuring(torn);
    disk.fill(1);
    isStored = await job.finishTrials(torn, 1).then(
      () => true,
      () => false,
    );
  }
  expect(await expectFull(torn, trialsFile)).toContain('--resume finishes it');
  expect(statSync(trialsFile).size).toBe(2 * bsize);
  job.noteUnendedLine();
  await job.expectNothingLost();
  const compared = await nodebench(['compare', job.out]);
  expect(compared.exitCode).toBe(0);
  // The block could happen to end just where a line does.
  const isTorn = !/"log":"[^"]+"\}\n?$/.test(readFileSync(trialsFile, 'utf8'));
  expect((compared.stdout + compared.stderr).includes('the last line is cut short')).toBe(isTorn);

  // Resuming has room for a part of the new trials.jsonl, which must not replace the old one.
  disk.fill(1);
  expect((await job.resume()).exitCode).toBe(3);
  disk.fill(1);
  await expectFull(job.resume(), trialsFile);
  await job.expectNothingLost();

  disk.free();
  const last = job.resume(pausingBefore('junit.xml'));
  await job.measuring(last);
  await job.finishTrials(last, 18 - (await job.expectNothingLost()).length);
  await pauseOf(last);
  disk.fill(1);
  await send('SIGCONT', last);
  expect(await expectFull(last, join(job.out, 'report.html'))).toContain('Every trial is stored');
  expect(readRun(job.out).status).toBe('complete');
  expect(readdirSync(job.out).filter((name) => name.startsWith('report'))).toEqual([]);

  disk.free();
  await job.finish();
});

test('a full cache is named as the cause, keeps nothing half-written, and works once there is room', async (context) => {
  const disk = await smallDisk(context, '32m');
  const job = new GatedJob({ ...ON_PROCESSES, rounds: 1 }, { env: { NODEBENCH_CACHE: disk.path } });
  // With room for a part of the program, and then for the program and a part of its image.
  for (const blocksLeft of [10, 250]) {
    disk.fill(blocksLeft);
    const { exitCode, stderr } = await job.start();
    expect(stderr).toMatch(
      /^error: Cannot write to the cache in \S+: the disk is full\.\n.*NODEBENCH_CACHE/m,
    );
    expect([exitCode, existsSync(job.out), readdirSync(join(disk.path, 'partial'))]).toEqual([3, false, []]);
  }
  disk.free();
  await job.finish(job.start());
});
