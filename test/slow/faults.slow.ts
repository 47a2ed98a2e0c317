import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { loadJob } from '../../src/job/load.js';
import { runJob } from '../../src/run/run.js';
import { readTrials } from '../support/cli.js';
import { dropWatch, relaysOf } from '../support/faults/connections.js';
import { GATE, GatedJob } from '../support/faults/gated-job.js';
import { expectEnded, watchHost } from '../support/faults/leftovers.js';
import { cacheWithBinaries, halveEntries } from '../support/faults/own-cache.js';
import { interruptAt, STAGES } from '../support/faults/signals.js';
import { smallDisk } from '../support/faults/small-disk.js';
import { folderWith } from '../support/folder.js';
import { requireNode, STATIC, TINY_WORKLOAD } from '../support/node.js';
import { daemonBeside, descendantsOf, named, send, whileRunning } from '../support/processes.js';

beforeEach(requireNode);

const statusesOf = (job) => readTrials(job.out).map(({ status }) => status);

// A terminal signals the whole process group, and so do `timeout` and most CI systems.
const INTERRUPTIONS = ['SIGINT', 'SIGTERM', 'SIGKILL'].flatMap((signal) => [
  [signal, 'the harness'],
  [signal, 'its process group'],
]);

test.for(INTERRUPTIONS)(
  '%s to %s, at every stage, loses no trial and leaves nothing on the host',
  async ([signal, to]) => {
    const expectCleanHost = watchHost();
    const job = new GatedJob(
      { scenarios: ['aggressor'] },
      { env: { NODEBENCH_CACHE: await cacheWithBinaries() } },
    );
    for (const stage of Object.keys(STAGES)) {
      await interruptAt(job, stage, { signal, to });
      await expectCleanHost();
    }
    await job.finish();
    expect(statusesOf(job)).toEqual(Array(4).fill('ok'));
  },
);

test('a full disk stops the node, and --resume finishes, also at once after SIGKILL', async (context) => {
  const expectCleanHost = watchHost();
  const disk = await smallDisk(context, '16m');
  const job = new GatedJob({}, { out: join(disk.path, 'out') });
  const { run } = await STAGES.measuring(job);
  disk.fill();
  await send('SIGUSR1', await job.measuring(run));
  expect(await run).toMatchObject({ exitCode: 3, stderr: expect.stringContaining('the disk is full') });
  await job.expectNothingLost();
  await expectCleanHost();

  disk.free();
  const killed = job.resume();
  await job.measuring(killed);
  killed.kill('SIGKILL');
  await job.finish();
  await expectCleanHost();
});

test('an API server that hangs, and then a node that will not stop, each end the run', async () => {
  const expectCleanHost = watchHost();
  const job = new GatedJob({ workloads: [{ ...GATE, timeout: '1h' }], timeouts: { node: '30s' } });
  const run = job.start();
  await job.finishTrials(run, 2);
  await send('SIGSTOP', daemonBeside(await job.measuring(run), 'kube-apiserver'));
  expect(await run).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining('The API server failed 4 checks in a row, 5s apart'),
  });
  expect(statusesOf(job)).toEqual(['ok', 'ok']);
  await expectCleanHost();

  const { run: stuck, frozen } = await STAGES.teardown(job);
  onTestFinished(() => send('SIGCONT', ...frozen));
  expect(await stuck).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining('waiting for the node to stop'),
  });
  await job.expectComplete();
  await send('SIGCONT', ...frozen);
  await expectCleanHost();
});

test('a kubelet that hangs between trials costs one trial and a recorded reset', async () => {
  const expectCleanHost = watchHost();
  const workloads = ['a', 'b', 'c'].map((as) => ({ ...TINY_WORKLOAD, as }));
  const job = { rounds: 1, variants: [STATIC], scenarios: ['alone'], workloads, timeouts: { pod: '8s' } };
  const folder = folderWith({ 'job.yaml': job });
  const onEvent = ({ done }) => {
    const kubelet = descendantsOf(process.pid).find(({ name }) => name.startsWith('kubelet'));
    if (done === 1) process.kill(kubelet.pid, 'SIGSTOP');
  };
  const { run, trials } = await runJob(await loadJob(join(folder, 'job.yaml')), {
    out: join(folder, 'out'),
    onEvent,
  });
  expect(trials.map(({ status }) => status)).toEqual(['ok', 'failed', 'ok']);
  expect(run.warnings.filter(({ code }) => code === 'node-reset')).toHaveLength(1);
  await expectCleanHost();
});

test('an aggressor that hangs costs its trial, at the timeout for pods', async () => {
  const expectCleanHost = watchHost();
  const job = new GatedJob({ variants: [STATIC], scenarios: ['aggressor'], timeouts: { pod: '8s' } });
  const run = job.start();
  await job.measuring(run);
  await send('SIGSTOP', ...descendantsOf(run.pid).filter(named('aggressor')));
  await job.finish(run);
  expect(readTrials(job.out)).toMatchObject([{ status: 'invalid', cause: 'neighbour' }, { status: 'ok' }]);
  await expectCleanHost();
});

test('an attach that falls silent costs its trial, at the timeout of its workload', async () => {
  const expectCleanHost = watchHost();
  const job = new GatedJob({ variants: [STATIC], workloads: [{ ...GATE, timeout: '5s' }] });
  const run = job.start();
  const workload = await job.measuring(run);
  await send('SIGSTOP', relaysOf(run).at(-1));
  const trial = await job.noteTrial(run, () => send('SIGUSR1', workload));
  expect(trial).toMatchObject({ status: 'failed', cause: 'timeout' });
  await job.finish(run);
  expect(statusesOf(job)).toEqual(['failed', 'ok']);
  await expectCleanHost();
});

test.for([
  ['stays silent', { status: 'failed', reason: expect.stringContaining('waiting for the pod to start') }],
  ['drops', { status: 'invalid', reason: expect.stringContaining('the watch on pods dropped') }],
])('a pod start behind a watch that %s does not count, and the next one does', async ([fate, outcome]) => {
  const expectCleanHost = watchHost();
  const workloads = [GATE, { name: 'pod-startup', params: { pods: 1 } }];
  const job = new GatedJob({ rounds: 3, variants: [STATIC], workloads, timeouts: { pod: '15s' } });
  const run = job.start();
  await job.measuring(run);
  const { length: before } = readTrials(job.out);
  const watch = await dropWatch(run, 1);
  await send('SIGSTOP', watch);
  // An idle pod runs the same program as its sandbox.
  const hasIdlePod = () => descendantsOf(run.pid).filter(named('pause')).length === 2;
  const drop = fate === 'drops' && whileRunning(run, hasIdlePod).then(() => send('SIGKILL', watch));
  for (let round = 1; round <= 3; round++) {
    const workload = await job.measuring(run);
    await send('SIGUSR1', workload);
    await expectEnded([workload]);
  }
  await drop;

  expect((await run).exitCode).toBe(0);
  const starts = readTrials(job.out)
    .slice(before)
    .filter(({ workload }) => workload === 'pod-startup');
  expect(starts.slice(0, 2)).toMatchObject([outcome, { status: 'ok' }]);
  await expectCleanHost();
});

test('a half-written runtime is fetched again, past the lock and the scraps of a killed fetch', async () => {
  const cache = await cacheWithBinaries({ except: ['runc'] });
  const job = new GatedJob({ variants: [STATIC] }, { env: { NODEBENCH_CACHE: cache } });
  const run = job.start();
  await job.finishTrials(run, 1);
  await job.measuring(run);
  run.kill();
  await run;

  const runc = halveEntries(cache).find((path) => path.endsWith('/runc'));
  mkdirSync(`${dirname(dirname(runc))}.lock`);
  mkdirSync(join(cache, 'partial/killed/files'), { recursive: true });
  writeFileSync(join(cache, 'partial/killed/files/runc'), 'half');
  await job.finish();
  expect(statusesOf(job)).toEqual(['ok', 'ok']);
});
