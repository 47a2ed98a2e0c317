import { chmod, link, readdir, readFile, symlink, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeEach, expect, test } from 'vitest';
import { digestOfFile } from '../../src/base/digest.js';
import { openProcessTestbed } from '../../src/testbed/process.js';
import { commandLine, digestOfProgram } from '../../src/workload/command-line.js';
import { unpackedCopy } from '../../src/workload/data-folder.js';
import { readImageArchive } from '../../src/workload/image/archive.js';
import { buildLayer } from '../../src/workload/image/layer.js';
import { prepareImage, prepareImages } from '../../src/workload/prepare.js';
import { entriesOf, freshCache, ociArchive, run } from '../support/images.js';
import { folderWith } from '../support/folder.js';
import { buildContext, drafted, jobFolder, load, NATIVE, workloadIn } from './fixtures.js';

beforeEach(freshCache);

function experimentOf(workload) {
  const { pod } = drafted(workload);
  const warmUp = { ...pod, probed: { main: { exclusiveCpus: 0 } } };
  return { variants: [{ name: 'a' }], cases: [], warmUp, images: pod.images };
}

async function prepare(loading) {
  const [workload, context] = [await loading, await buildContext()];
  const [image] = Object.values(
    await prepareImages(experimentOf(workload), (recipe) => prepareImage(recipe, context)),
  );
  const { container } = drafted(workload);
  return {
    image,
    env: container.env,
    command: commandLine(container, image),
    digest: digestOfProgram(workload, image),
  };
}

test("command and args replace an image's entry point as they do in Kubernetes", async () => {
  const archive = await ociArchive([`linux/${NATIVE}`]);
  const command = async (keys) => (await prepare(load(`{ name: a, archive: ${archive}, ${keys} }`))).command;
  expect(await command('')).toEqual([`linux/${NATIVE}`, 'default']);
  expect(await command('args: [x]')).toEqual([`linux/${NATIVE}`, 'x']);
  expect(await command('command: [y]')).toEqual(['y']);
  expect(await command('command: [y], args: [x]')).toEqual(['y', 'x']);
  await expect(prepare(load('{ name: a, rootfs: . }'))).rejects.toThrow('has no command');
});

test('the same files give the same image in any folder, at any time and umask; other files or arguments do not', async () => {
  const jobWith = (text, arg = 1) =>
    jobFolder(`{ name: a, rootfs: root, command: [/a, ${arg}] }`, { 'root/a': text });
  const first = await prepare(workloadIn(jobWith('one')));
  const bytes = await digestOfFile(first.image!.archive!.path);

  await freshCache();
  const elsewhere = jobWith('one');
  await chmod(join(elsewhere, 'root/a'), 0o600);
  await utimes(join(elsewhere, 'root/a'), 1, 1);
  const second = await prepare(workloadIn(elsewhere));
  expect([second.digest, await digestOfFile(second.image!.archive!.path)]).toEqual([first.digest, bytes]);

  await writeFile(join(elsewhere, 'root/a'), 'another');
  expect((await prepare(workloadIn(elsewhere))).image!.reference).not.toBe(first.image!.reference);
  expect((await prepare(workloadIn(jobWith('one', 2)))).digest).not.toBe(first.digest);
});

test('a layer keeps links, execute bits and long or accented names', async () => {
  const long = `${'é'.repeat(100)}.txt`;
  const root = folderWith({ 'bin/a': 'program', [long]: '' });
  await chmod(join(root, 'bin/a'), 0o700);
  await link(join(root, 'bin/a'), join(root, 'bin/b'));
  await symlink('/nowhere', join(root, 'bin/c'));
  expect((await entriesOf((await buildLayer({ '/': root })).path)).map(({ header }) => header)).toMatchObject(
    [
      { name: 'bin/', type: 'directory' },
      { name: 'bin/a', mode: 0o755, size: 7 },
      { name: 'bin/b', type: 'link', linkname: 'bin/a' },
      { name: 'bin/c', type: 'symlink', linkname: '/nowhere' },
      { name: long, mode: 0o644 },
    ],
  );
});

test('files and data folders go on top of the image, and a folder parameter becomes their path', async () => {
  const definition = `name: a\nrootfs: root\ncommand: [/a]\nenv: { IN: '{{set}}' }\nparams: { set: { type: folder } }`;
  const files = { 'workload.yaml': definition, 'root/a': '', 'rows/x.gz': gzipSync('row'), conf: 'setting' };
  const { image, env } = await prepare(
    load('{ path: ., params: { set: rows }, files: { /etc/conf: conf } }', files),
  );
  expect(env).toEqual([{ name: 'IN', value: '/data/set' }]);
  const { layers } = await readImageArchive(image!.archive!.path, NATIVE);
  const added = (await entriesOf(layers[1].path)).map(({ header, data }) => [
    header.name,
    Buffer.from(data ?? []).toString(),
  ]);
  expect(added).toEqual([
    ['data/set/', ''],
    ['data/set/x', 'row'],
    ['etc/conf', 'setting'],
  ]);
});

test("added files follow the image's links to folders instead of hiding them", async () => {
  const folder = jobFolder(
    '{ name: a, rootfs: root, command: [a], files: { /bin/x: x, /sbin: more, /usr/bin/sh: x } }',
    { 'root/usr/bin/dash': 'shell', x: '', 'more/y': '' },
  );
  const links = { bin: 'usr/bin', sbin: '/usr/../bin', 'usr/bin/sh': 'dash' };
  for (const [name, target] of Object.entries(links)) await symlink(target, join(folder, 'root', name));
  const { layers } = await readImageArchive((await prepare(workloadIn(folder))).image!.archive!.path, NATIVE);
  const names = (await entriesOf(layers[1].path)).map(({ header }) => header.name);
  expect(names).toEqual(['usr/bin/', 'usr/bin/y', 'usr/bin/sh', 'usr/bin/x']);
});

test('in a data folder a plain file wins over its .gz, and an unreadable one is named', async () => {
  const copy = await unpackedCopy(folderWith({ a: 'edited', 'a.gz': gzipSync('old') }));
  expect([await readdir(copy), await readFile(join(copy, 'a'), 'utf8')]).toEqual([['a'], 'edited']);
  const refusal = { code: 'input', message: expect.stringMatching(/^Cannot read .*\/bad/) };
  await expect(unpackedCopy(folderWith({ 'bad.gz': 'text' }))).rejects.toMatchObject(refusal);
  const dangling = folderWith();
  await symlink('gone', join(dangling, 'bad'));
  await expect(unpackedCopy(dangling)).rejects.toMatchObject(refusal);
});

test('a binary keeps its file name, and its command may name it as on this machine', async () => {
  const folder = folderWith({
    'main.c': '#include <stdio.h>\nint main(int n, char **v) { puts(v[1]); }',
  });
  await run('cc', ['-static', '-o', 'say', 'main.c'], { cwd: folder });
  const entry = (keys) => load(`{ name: a, binary: ${folder}/say, ${keys} }`);
  const asProcess = async (keys) => openProcessTestbed(experimentOf(await entry(keys)), await buildContext());
  expect((await prepare(entry('command: [./say, hi]'))).command).toEqual(['/say', 'hi']);
  const [{ reference }] = Object.values((await asProcess('command: [./say, hi]')).inventory.images);
  expect((await run(reference, drafted(await entry('command: [./say, hi]')).container.args)).stdout).toBe(
    'hi\n',
  );
  await expect(asProcess('command: [/wrapper, /say]')).rejects.toThrow('needs a container');
});
