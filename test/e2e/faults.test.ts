import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { localHost } from '../../src/host/local.js';
import { nodebench, printed, readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { hostState, requireNode, STATIC } from '../support/node.js';
import { descendantsOf } from '../support/processes.js';

beforeEach(requireNode);

const JOB = {
  rounds: 2,
  variants: [STATIC],
  scenarios: ['aggressor'],
  workloads: [{ name: 'latency', cpus: 1, params: { duration: 2 } }],
};
const RUN = ['run', 'job.yaml', '--out', 'out'];
const PATIENCE = { timeout: 120_000, interval: 50 };

async function processNamed(run, prefix) {
  const find = () =>
    descendantsOf(run.pid).find(
      ({ name }) => name === prefix || (name.startsWith(`${prefix}-`) && !name.includes('shim')),
    );
  await expect.poll(find, PATIENCE).toBeDefined();
  return find();
}

async function kill({ pid }) {
  await localHost.run([...(await localHost.rootPrefix()), 'kill', '-KILL', `${pid}`]);
}

test.for([
  ['SIGINT', 130],
  ['SIGKILL', undefined],
])('%s while the node starts leaves nothing on the host', async ([signal, exitCode]) => {
  const before = hostState();
  const run = nodebench(RUN, { cwd: folderWith({ 'job.yaml': JOB }) });
  await processNamed(run, 'kube-apiserver');
  run.kill(signal);
  expect((await run).exitCode).toBe(exitCode);
  await expect.poll(hostState, PATIENCE).toBe(before);
});

test('a run survives one fault after another in mid-trial, counts none of the touched trials, and resumes to its end', async () => {
  const before = hostState();
  const cwd = folderWith({ 'job.yaml': JOB });
  const out = join(cwd, 'out');
  const faults = [
    [(run) => run.kill('SIGTERM'), 143, 'Interrupted by SIGTERM'],
    [(run) => run.kill('SIGKILL'), undefined, ''],
    ...['kubelet', 'containerd', 'kube-apiserver'].map((daemon) => [
      async (run) => kill(await processNamed(run, daemon)),
      3,
      `${daemon} ended unexpectedly`,
    ]),
  ];
  let finished;
  for (const [inject, exitCode, message] of faults) {
    const run = nodebench([...RUN, '--resume'], { cwd });
    if (!finished) {
      await printed(run.stderr, /\[1\/2\]/);
      finished = readTrials(out);
    }
    await processNamed(run, 'latency');
    await inject(run);
    expect(await run).toMatchObject({
      stderr: expect.stringContaining(message),
      ...(exitCode && { exitCode }),
    });
    await expect.poll(hostState, PATIENCE).toBe(before);
    expect(readRun(out).status).not.toBe('complete');
    expect(readTrials(out)).toEqual(finished);
  }

  const last = nodebench([...RUN, '--resume'], { cwd });
  await processNamed(last, 'latency');
  await kill(await processNamed(last, 'aggressor'));
  expect((await last).exitCode).toBe(0);
  expect(readTrials(out)).toMatchObject([
    { ...finished[0], status: 'ok' },
    { round: 2, status: 'invalid', cause: 'neighbour' },
  ]);
  expect(hostState()).toBe(before);
});
