import { appendFileSync, copyFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { resolveKubernetesBinary } from '../../src/cluster/binaries/resolve.js';
import { DEFAULT_KUBERNETES } from '../../src/job/schema.js';
import { objectOf, yamlOf } from '../support/addons.js';
import { readTrials } from '../support/cli.js';
import { GatedJob } from '../support/faults/gated-job.js';
import { expectEnded, watchHost } from '../support/faults/leftovers.js';
import { cacheWithBinaries, halveEntries } from '../support/faults/own-cache.js';
import { interruptAt, interruptTwiceAt } from '../support/faults/signals.js';
import { BINARY_OPTIONS } from '../support/kubelets.js';
import { hostState, requireNode, STATIC } from '../support/node.js';
import { descendantsOf, send } from '../support/processes.js';

beforeEach(requireNode);

test('a second Ctrl-C during teardown ends the harness, and the node still goes', async () => {
  const expectCleanHost = watchHost();
  const job = new GatedJob({ scenarios: ['aggressor'] });
  // This finishes the first round, which the teardown stage builds on.
  await interruptAt(job, 'measuring', { signal: 'SIGINT', to: 'its process group' });
  await interruptTwiceAt(job, 'teardown');
  await expectCleanHost();
  await job.finish();
  expect(readTrials(job.out).map(({ status }) => status)).toEqual(Array(4).fill('ok'));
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
