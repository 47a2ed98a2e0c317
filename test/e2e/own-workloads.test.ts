import { readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { buildLayer } from '../../src/workload/image/layer.js';
import { writeImage } from '../../src/workload/image/oci.js';
import { run } from '../support/images.js';
import { requireNode, STATIC } from '../support/node.js';
import { loopbackRegistry } from '../support/registry.js';
import { folderWith } from '../support/folder.js';
import { NATIVE } from '../workload/fixtures.js';

const SHOW = String.raw`#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **words) {
  printf("%s as %d in %s, %s\n", words[1], getuid(), getcwd(NULL, 0), getenv("FROM"));
  return count > 2 && access(words[2], R_OK) != 0;
}`;

const nodebench = (...args) => run(process.execPath, ['--import', 'tsx', 'src/cli/main.ts', ...args]);

/** A program, a root file system whose /bin is a link, and an image of it that is not run as root. */
async function ownFiles() {
  const folder = folderWith({ 'show.c': SHOW, 'root/usr/bin/.keep': '' });
  await run('cc', ['-static', '-o', 'root/usr/bin/show', 'show.c'], { cwd: folder });
  await symlink('usr/bin', join(folder, 'root/bin'));
  const config = {
    Entrypoint: ['show'],
    Cmd: ['default'],
    Env: ['PATH=/bin', 'FROM=image'],
    WorkingDir: '/usr',
    User: '1000',
  };
  const { archive } = await writeImage('show', NATIVE, {
    config,
    layers: [await buildLayer({ '/': join(folder, 'root') })],
  });
  return { folder, archive: archive.path };
}

/** Each workload's trial, with what it printed. */
async function runOnce(folder, workloads) {
  const [job, out] = [join(folder, 'job.json'), join(folder, 'out')];
  await writeFile(
    job,
    JSON.stringify({
      variants: [STATIC],
      scenarios: ['alone'],
      workloads: workloads.map((entry) => ({ cpus: 1, ...entry })),
    }),
  );
  await nodebench('run', job, '--rounds', '1', '--out', out);
  const trials = {};
  for (const line of (await readFile(join(out, 'trials.jsonl'), 'utf8')).trim().split('\n')) {
    const trial = JSON.parse(line);
    expect(trial).toMatchObject({ status: 'ok', placement: { exclusive: true } });
    expect(trial.metrics.wall_s).toBeGreaterThan(0);
    const log = await readFile(join(out, `logs/round-1/static/${trial.workload}.alone.log`), 'utf8');
    trials[trial.workload] = { ...trial, log: log.trim() };
  }
  return trials;
}

test('the starter workload, an archive, a root file system and a binary each run in a pinned pod', async (context) => {
  await requireNode(context);
  const { folder, archive } = await ownFiles();
  await nodebench('init', 'workload', join(folder, 'starter'));
  await writeFile(join(folder, 'image.tar.gz'), gzipSync(await readFile(archive)));
  const trials = await runOnce(folder, [
    { path: 'starter', params: { passes: 1 } },
    { name: 'archive', archive: 'image.tar.gz', args: ['given'] },
    {
      name: 'rootfs',
      rootfs: 'root',
      command: ['/bin/show', 'added', '/bin/added'],
      files: { '/bin/added': 'show.c' },
      env: { FROM: 'job' },
    },
    { name: 'binary', binary: 'root/bin/show', args: ['plain'], env: { FROM: 'job' } },
  ]);
  expect(trials).toMatchObject({
    starter: { metrics: { time_s: expect.any(Number) } },
    archive: { log: 'given as 1000 in /usr, image' },
    rootfs: { log: 'added as 0 in /, job' },
    binary: { log: 'plain as 0 in /, job' },
  });
});

test("an unmodified registry image runs as its author set it up, and gets the probe's metrics", async (context) => {
  await requireNode(context);
  const { push } = await loopbackRegistry(context);
  const { folder, archive } = await ownFiles();
  const image = await push(archive, 'team/show:1', '--format=v2s2');
  expect(await runOnce(folder, [{ name: 'pulled', image }])).toMatchObject({
    pulled: {
      log: 'default as 1000 in /usr, image',
      metrics: { cpu_s: expect.any(Number), peak_memory_bytes: expect.any(Number) },
    },
  });
});
