import { expect, test } from 'vitest';
import { readCgroups } from '../../src/cluster/cgroup-script.js';
import { localHost } from '../../src/host/local.js';
import { obstacleToResidence } from '../../src/testbed/embedded/room.js';
import { planOf } from '../support/plans.js';

const GIB = 2 ** 30;

test.each([
  [`free ${8 * GIB}\nfreezer`, 0, undefined],
  [`free ${8 * GIB}`, 0, 'this kernel cannot freeze a cgroup'],
  [
    `free ${8 * GIB}\nfreezer\nfree ${GIB}`,
    0,
    '2 nodes and their pods need 1328Mi of memory, and 1024Mi is free',
  ],
  [`free ${8 * GIB}\nfreezer`, GIB, '2 nodes and their pods need 9520Mi of memory, and 8192Mi is free'],
])('%j with %i bytes of images: %s', async (room, archiveBytes, obstacle) => {
  const { experiment } = await planOf({ scenarios: ['alone'] });
  expect(obstacleToResidence(room, experiment, archiveBytes)).toBe(obstacle);
});

test.runIf(process.platform === 'linux')('this machine says how much memory is free', async () => {
  expect(await readCgroups(localHost, 'show_room')).toMatch(/^free [1-9]\d+$/m);
});
