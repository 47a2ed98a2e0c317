import { appendFileSync, copyFileSync, existsSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { resolveKubernetesBinary } from '../../src/cluster/binaries/resolve.js';
import { DEFAULT_KUBERNETES } from '../../src/job/schema.js';
import { objectOf, yamlOf } from '../support/addons.js';
import { readRun, readTrials } from '../support/cli.js';
import { dropWatch, relaysOf } from '../support/faults/connections.js';
import { GatedJob } from '../support/faults/gated-job.js';
import { expectEnded, watchHost } from '../support/faults/leftovers.js';
import { cacheWithBinaries, halveEntries } from '../support/faults/own-cache.js';
import { interruptAt, interruptTwiceAt } from '../support/faults/signals.js';
import { BINARY_OPTIONS } from '../support/kubelets.js';
import { hostState, requireNode, STATIC } from '../support/node.js';
import { descendantsOf, named, processIn, send } from '../support/processes.js';

beforeEach(requireNode);

// `npm run test:faults` sends every signal at every stage.
test('a signal at one stage after another loses no trial and leaves nothing on the host', async () => {
  const expectCleanHost = watchHost();
  const job = new GatedJob({ scenarios: ['aggressor'] });
  for (const [stage, signal, to] of [
    ['measuring', 'SIGINT', 'its process group'],
    ['node start', 'SIGKILL', 'the harness'],
    ['variant switch', 'SIGTERM', 'the harness'],
    ['pod held', 'SIGKILL', 'its process group'],
  ]) {
    await interruptAt(job, stage, { signal, to });
    await expectCleanHost();
  }
  await interruptTwiceAt(job, 'teardown');
  await expectCleanHost();
  await job.finish();
  expect(readTrials(job.out).map(({ status }) => status)).toEqual(Array(4).fill('ok'));
});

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

test('--resume removes a dead node, refuses a changed kubelet or add-on, and mends a half-written cache', async () => {
  const expectCleanHost = watchHost();
  const cache = await cacheWithBinaries();
  const addon = (level) => yamlOf(objectOf('v1', 'ConfigMap', 'tuning', { data: { level } }, 'kube-system'));
  const job = new GatedJob(
    {
      variants: [{ ...STATIC, kubeletBinary: './kubelet' }],
      addons: [{ name: 'tuning', manifests: 'tuning.yaml' }],
    },
    { env: { NODEBENCH_CACHE: cache }, files: { 'tuning.yaml': addon('1') } },
  );
  const stock = (await resolveKubernetesBinary('kubelet', DEFAULT_KUBERNETES, BINARY_OPTIONS)).path;
  const rebuilt = join(job.cwd, 'rebuilt');
  copyFileSync(stock, rebuilt);
  appendFileSync(rebuilt, 'patch');
  const useKubelet = (path) => {
    rmSync(join(job.cwd, 'kubelet'), { force: true });
    symlinkSync(path, join(job.cwd, 'kubelet'));
  };

  useKubelet(stock);
  const run = job.start();
  await job.finishTrials(run, 1);
  await job.measuring(run);
  // As a CI system ends a job. They are stopped first, so that none gets to tidy up after another.
  const tree = [run, ...descendantsOf(run.pid)];
  await send('SIGSTOP', ...tree);
  await send('SIGKILL', ...tree);
  await expectEnded(tree);
  expect(hostState()).toContain('/tmp/nodebench-node-');

  useKubelet(rebuilt);
  await job.expectRefusal(
    ['--resume'],
    'the binaries changed since this run began: kubelet of variant static.',
  );
  await expectCleanHost();
  useKubelet(stock);

  writeFileSync(join(job.cwd, 'tuning.yaml'), addon('2'));
  await job.expectRefusal(
    ['--resume'],
    'the add-ons changed since this run began: tuning of variant static.',
  );
  writeFileSync(join(job.cwd, 'tuning.yaml'), addon('1'));

  const damaged = new Set(halveEntries(cache).map((path) => relative(cache, path).split('/')[0]));
  expect([...damaged]).toEqual(expect.arrayContaining(['binaries', 'builds', 'images', 'layers']));
  await job.finish();
  expect(readTrials(job.out).map(({ status }) => status)).toEqual(['ok', 'ok']);
  await expectCleanHost();
});
