import { existsSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { GatedJob, ON_PROCESSES } from '../../support/faults/gated-job.js';
import { interruptAt, interruptTwiceAt } from '../../support/faults/signals.js';
import { folderWith } from '../../support/folder.js';
import { requirePinning } from '../../support/node.js';

beforeEach(requirePinning);

test.for([
  { signal: 'SIGINT', to: 'its process group' },
  { signal: 'SIGTERM', to: 'the harness' },
  { signal: 'SIGKILL', to: 'the harness' },
])(
  '$signal to $to at one stage after another loses nothing, and the run still ends as planned',
  async (how) => {
    const job = new GatedJob(ON_PROCESSES, { env: { NODEBENCH_CACHE: folderWith() } });
    for (const stage of ['planning', 'building', 'measuring', "resume's rewriting", 'report'])
      await interruptAt(job, stage, how);
    expect((await job.finish()).stderr).toContain('is complete already, so nothing is measured');
    expect(job.superseded()).toMatchObject([{ round: 2, status: 'ok' }]);
  },
);

test('a second Ctrl-C ends a run that is stuck', async () => {
  const job = new GatedJob(ON_PROCESSES);
  await interruptTwiceAt(job, 'planning');
  expect(existsSync(job.out)).toBe(false);
});
