import { chownSync, mkdirSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { findNodes, removeDeadNodes } from '../../src/cluster/leftovers.js';
import { localHost } from '../../src/host/local.js';
import { printed } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { recordingReporter } from '../support/clouds.js';

beforeEach((context) => context.skip(process.platform !== 'linux', 'A node needs Linux.'));

/** This machine, with plain folders for /tmp and the cgroup tree. */
function scratchHost() {
  const [tmp, cgroups] = [folderWith(), folderWith()];
  const moved = { '/tmp': tmp, '/sys/fs/cgroup': cgroups };
  const host = {
    name: 'the host',
    run: vi.fn((command) => localHost.run(command.map((word) => moved[word] ?? word))),
    rootPrefix: vi.fn(async () => []),
  };
  function make(parent, id, { old = false } = {}) {
    const path = join(parent, `nodebench-node-${id}`);
    mkdirSync(join(path, 'inner'), { recursive: true });
    if (old) utimesSync(path, 0, 0);
    return path;
  }
  return { host, tmp, cgroups, make };
}

test('with nothing left, tidying up takes one command and no root', async () => {
  const { host } = scratchHost();
  await removeDeadNodes(host, recordingReporter());
  expect([host.run.mock.calls.length, host.rootPrefix.mock.calls.length]).toEqual([1, 0]);
});

test('dead nodes lose their folders and cgroups, and live or starting ones keep theirs', async () => {
  const { host, tmp, cgroups, make } = scratchHost();
  make(tmp, 'killed00');
  for (const controller of ['cpu', 'memory/a slice']) make(join(cgroups, controller), 'killed00');
  make(tmp, 'rebooted', { old: true });
  make(cgroups, 'noFolder.scope', { old: true });
  make(tmp, 'starting');
  make(cgroups, 'starting.scope');
  writeFileSync(join(make(cgroups, 'otherTmp', { old: true }), 'inner/cgroup.procs'), '0\n');
  make(tmp, 'notes', { old: true });
  symlinkSync(folderWith(), join(tmp, 'nodebench-node-symlink0'));
  const holder = execa('flock', [make(tmp, 'running0', { old: true }), 'sh', '-c', 'echo locked; cat']);
  onTestFinished(() => void holder.stdin.end());
  await printed(holder.stdout, /locked/);

  const reporter = recordingReporter();
  await removeDeadNodes(host, reporter);
  const ids = (folder) =>
    readdirSync(folder, { recursive: true }).flatMap((path) => /node-([^/]+)$/.exec(path)?.[1] ?? []);
  expect(ids(tmp).sort()).toEqual(['notes', 'running0', 'starting', 'symlink0']);
  expect(ids(cgroups).sort()).toEqual(['otherTmp', 'starting.scope']);
  expect(reporter.warnings).toEqual([]);
});

test("another user's dead node is not ours to remove", async (context) => {
  if (process.getuid() !== 0) context.skip("Making another user's folder needs root.");
  const { host, tmp, make } = scratchHost();
  chownSync(make(tmp, 'stranger', { old: true }), 54_321, 54_321);
  expect(await findNodes(host)).toEqual([{ name: 'nodebench-node-stranger', state: 'foreign' }]);
});

test('a dead node that cannot be removed is only a warning before a run', async () => {
  const { host, tmp, make } = scratchHost();
  make(tmp, 'rebooted', { old: true });
  host.rootPrefix.mockRejectedValue(new Error('No root.'));
  const reporter = recordingReporter();
  await removeDeadNodes(host, reporter);
  expect(reporter.warnings).toEqual([
    { code: 'leftover', message: 'A killed run left nodebench-node-rebooted. No root.' },
  ]);
});
