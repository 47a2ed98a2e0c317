import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { readRun, readTrials } from '../support/cli.js';
import { dropWatch, relaysOf } from '../support/faults/connections.js';
import { GatedJob } from '../support/faults/gated-job.js';
import { expectEnded, watchHost } from '../support/faults/leftovers.js';
import { requireNode, STATIC } from '../support/node.js';
import { named, processIn, send } from '../support/processes.js';

beforeEach(requireNode);

// `npm run test:faults` injects the others.
test('a rival run, dropped connections, a dead aggressor and dead daemons cost only the trials that they touch', async () => {
  const expectCleanHost = watchHost();
  const job = new GatedJob({ rounds: 4, variants: [STATIC], scenarios: ['aggressor'] });
  const outs = ['out', 'rival'].map((name) => join(job.cwd, name));
  const { winner, loser } = await job.race([], ['--out', outs[1]]);
  expect(loser).toMatchObject({
    exitCode: 3,
    stderr: expect.stringMatching(/another (nodebench node|kubelet) is running on this machine/i),
  });
  expect(outs.filter(existsSync)).toHaveLength(1);
  job.out = outs.find(existsSync);

  await job.measuring(winner);
  await dropWatch(winner, 2);
  await job.finishTrials(winner, 1);

  const cutOff = await job.measuring(winner);
  await job.noteTrial(winner, () => send('SIGKILL', ...relaysOf(winner)));
  await expectEnded([cutOff]);

  await job.measuring(winner);
  await send('SIGKILL', await processIn(winner, named('aggressor')));
  await job.finishTrials(winner, 1);

  for (const daemon of ['kubelet', 'containerd', 'kube-apiserver']) {
    const run = daemon === 'kubelet' ? winner : job.resume();
    await job.measuring(run);
    await send('SIGKILL', await processIn(run, named(daemon)));
    expect(await run).toMatchObject({
      exitCode: 3,
      stderr: expect.stringContaining(`${daemon} ended unexpectedly`),
    });
    expect(readRun(job.out)).toMatchObject({ status: 'incomplete', reason: expect.stringContaining(daemon) });
    await job.expectNothingLost();
    await expectCleanHost();
  }

  await job.finish();
  expect(readTrials(job.out)).toMatchObject([
    { status: 'ok' },
    { status: 'failed', cause: 'node' },
    { status: 'invalid', cause: 'neighbour' },
    { status: 'ok' },
  ]);
  await expectCleanHost();
});
