import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/base/package.js';
import { loadJob } from '../../src/index.js';
import { breaks, expected } from './expected.js';
import { JOB_FILES, NEW_MOUNT_NAMESPACE, plansOf, READY_JOBS, RELEASE } from './observe.js';

test.for(JOB_FILES)('the released %s loads', async (file) => {
  const path = join(RELEASE, file);
  expect(await loadJob(path)).toMatchObject({ path });
});

test.for(READY_JOBS)('%s still names a ready job', async (name) => {
  expect(await loadJob(name)).toMatchObject({ name });
});

test('the released jobs plan to the same variants, workloads, rounds and trials', async ({ skip }) => {
  const { failed } = await execa('unshare', [...NEW_MOUNT_NAMESPACE, 'true'], { reject: false });
  skip(failed, 'It needs user and mount namespaces.');
  const released = expected('plans');
  expect(JOB_FILES.filter((file) => !(released[file].trials > 0))).toEqual([]);
  expect(breaks(released, await plansOf(packagePath('.')))).toEqual([]);
});
