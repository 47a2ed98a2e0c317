import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeEach, expect, test, vi } from 'vitest';
import { cleanupCommand } from '../../src/cli/cleanup.js';
import { findNodes, removeNode } from '../../src/cluster/leftovers.js';
import { journalResource, readJournal } from '../../src/provider/journal.js';
import { ownerLabel } from '../../src/provider/owner.js';
import { folderWith } from '../support/folder.js';
import { jobFileFor, ownJournal, putOnPath, standInGcloud } from '../support/clouds.js';
import { runCommands } from '../support/commands.js';
import { startSshd } from '../support/sshd.js';

// This machine's real nodes are no business of these tests.
vi.mock('../../src/cluster/leftovers.js');
vi.mock('../../src/cli/interrupt.js', () => ({ interruptSignal: () => new AbortController().signal }));

let journal;
beforeEach(() => {
  journal = ownJournal();
  vi.mocked(findNodes).mockResolvedValue([]);
  vi.mocked(removeNode).mockReset().mockResolvedValue();
});

const cleanup = (...args) => runCommands([cleanupCommand()], ['cleanup', ...args]);

/** Journals a resource as if another process had. */
async function journalAs(owner, description, remove, kind = 'thing') {
  await journalResource({ kind, description, remove });
  const { path } = (await readJournal(() => {})).find((entry) => entry.description === description);
  const entry = JSON.parse(readFileSync(path, 'utf8'));
  writeFileSync(path, JSON.stringify({ ...entry, owner: { ...entry.owner, ...owner } }));
  return path;
}

async function endedPid() {
  const child = execa('true');
  await child;
  return child.pid;
}

test("a dead run's resources go, also when its process number is in use again, and all others stay", async () => {
  const owners = {
    dead: { pid: await endedPid() },
    reused: { started: 'earlier' },
    live: {},
    far: { host: 'far' },
  };
  const folder = folderWith({ dead: '', reused: '', live: '', far: '' });
  for (const [name, owner] of Object.entries(owners))
    await journalAs(owner, name, { command: ['rm', join(folder, name)] });
  const remaining = () => Object.keys(owners).filter((name) => existsSync(join(folder, name)));

  expect((await cleanup('--dry-run')).stdout.trim().split('\n').sort()).toEqual([
    'Kept thing far: it was made on another machine or in another container',
    'Kept thing live: its run is still going',
    'Would remove thing dead',
    'Would remove thing reused',
  ]);
  expect(remaining()).toHaveLength(4);
  expect(await cleanup()).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('Removed thing dead'),
  });
  expect([remaining(), journal().length]).toEqual([['live', 'far'], 2]);
});

test('a failed removal exits 3 and keeps its entry, and neither it nor a damaged entry stops the rest', async () => {
  const dead = { pid: await endedPid() };
  const stuck = await journalAs(dead, 'stuck', { command: ['false'] });
  await journalAs(dead, 'easy', { command: ['true'] });
  writeFileSync(await journalAs(dead, 'damaged', { command: ['true'] }), '{');
  const { exitCode, stdout, stderr } = await cleanup();
  expect([exitCode, stdout, journal().length]).toEqual([3, 'Removed thing easy\n', 2]);
  expect(stderr).toContain(`If it no longer exists, delete ${stuck}.`);
  expect(stderr).toContain('cannot be read as a journal entry');
});

test("VMs are found by journal and by label, and a live run's or a stranger's stays", async () => {
  const mine = await ownerLabel();
  const dead = mine.replace(`-${process.pid}-`, `-${await endedPid()}-`);
  const owners = { both: dead, labelled: dead, live: mine, stranger: `0${dead}` };
  const vms = Object.entries(owners).map(([name, owner]) => ({
    name: `nodebench-${name}`,
    labels: { 'nodebench-owner': owner },
  }));
  const gcloud = standInGcloud({ vms: Object.fromEntries(vms.map((vm) => [vm.name, vm])) });
  const cloud = { provider: 'gce', project: 'lab', zone: 'europe-west4-a' };
  for (const vm of ['nodebench-both', 'nodebench-expired'])
    await journalAs(
      { started: 'earlier' },
      `${vm} in GCE project lab, zone europe-west4-a`,
      { cloud, vm },
      'VM',
    );
  const job = jobFileFor({ provider: 'gce' });

  expect((await cleanup(job, '--dry-run')).stdout.match(/^Would remove/gm)).toHaveLength(3);
  const { stdout, exitCode } = await cleanup(job);
  expect(stdout).toContain('If it is yours, run:\n  gcloud compute instances delete nodebench-stranger');
  expect([exitCode, journal()]).toEqual([0, []]);
  expect(Object.keys(gcloud.read().vms)).toEqual(['nodebench-live', 'nodebench-stranger']);
});

test("only dead nodes are removed, here and on the job's SSH host", async (context) => {
  const sshd = await startSshd(context);
  vi.mocked(findNodes).mockResolvedValue(
    ['dead', 'live', 'foreign'].map((state) => ({ name: state, state })),
  );
  await cleanup(jobFileFor({ provider: 'ssh', host: 'box', configFile: sshd.file('ssh_config') }));
  expect(vi.mocked(removeNode).mock.calls.map(([host, name]) => `${name} on ${host.name}`)).toEqual([
    ...(process.platform === 'linux' ? ['dead on this machine'] : []),
    'dead on box',
  ]);
});

test('every target of a job is searched', async () => {
  const gcloud = standInGcloud();
  const targets = ['a', 'b'].map((name) => ({ name, provider: 'gce', project: 'lab', zone: `zone-${name}` }));
  await cleanup(jobFileFor(undefined, { targets }));
  expect(gcloud.read().calls.map((call) => call[4])).toEqual(['zone-a', 'zone-b']);
});

test('a target that cannot be searched is an error, not a clean bill', async () => {
  expect(await cleanup()).toEqual({ exitCode: 0, stdout: '', stderr: 'Nothing was left behind.\n' });
  putOnPath({ aws: 'echo "Unable to locate credentials" >&2; exit 253' });
  const { exitCode, stderr } = await cleanup(jobFileFor({ provider: 'ec2', region: 'us-east-1' }));
  expect([exitCode, stderr.split('\n')[0]]).toEqual([3, 'error: aws has no working credentials.']);
  expect(stderr).not.toContain('Nothing was left');
});
