import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { CLI, readRun, readTrials } from '../support/cli.js';
import { frozenNodes } from '../support/faults/frozen-nodes.js';
import { GatedJob } from '../support/faults/gated-job.js';
import { watchHost } from '../support/faults/leftovers.js';
import { folderWith } from '../support/folder.js';
import { NONE, requireNode, STATIC, TINY_WORKLOAD } from '../support/node.js';

// The kubelet distrusts its view of the runtime after three minutes.
const LONG_FREEZE_MS = 190_000;

beforeEach(requireNode);

test('a node that was frozen for minutes goes on with its trial, and takes the next', async () => {
  const expectCleanHost = watchHost();
  const job = new GatedJob({ scenarios: ['aggressor'] });
  const run = job.start();
  await job.measuring(run);
  await sleep(LONG_FREEZE_MS);
  expect(frozenNodes()).toHaveLength(1);
  await job.finish(run);
  expect(readTrials(job.out).map(({ status }) => status)).toEqual(Array(4).fill('ok'));
  expect(readRun(job.out).warnings.map(({ code }) => code)).not.toContain('node-reset');
  await expectCleanHost();
});

test('under a memory limit that holds one node, the variants share it, and the run says so', async (context) => {
  const own = /^\d+:memory:(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8'))?.[1];
  const parent = `/sys/fs/cgroup/memory${own}`;
  context.skip(process.getuid() !== 0 || !existsSync(parent), 'making the limit needs root and cgroup v1');
  const expectCleanHost = watchHost();
  const limited = join(parent, `limited-${process.pid}`);
  mkdirSync(limited);
  onTestFinished(() => rmdirSync(limited));
  writeFileSync(join(limited, 'memory.limit_in_bytes'), '1200M');
  const job = { rounds: 1, variants: [NONE, STATIC], scenarios: ['alone'], workloads: [TINY_WORKLOAD] };
  const cwd = folderWith({ 'job.yaml': job });
  const enter = ['-c', 'echo $$ >"$0/cgroup.procs"; exec "$@"', limited];
  const { stderr } = await execa('sh', [...enter, process.execPath, CLI, 'run', 'job.yaml', '--out', 'out'], {
    cwd,
  });
  expect(stderr).toMatch(
    /warning: The variants share one node.* 2 nodes and their pods need \d+Mi of memory/,
  );
  expect(readTrials(join(cwd, 'out'))).toMatchObject(Array(2).fill({ status: 'ok', interleave: 'rounds' }));
  await expectCleanHost();
});
