import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeEach, expect, test } from 'vitest';
import { digestOf } from '../../../src/base/digest.js';
import { readImageArchive } from '../../../src/workload/image/archive.js';
import { writeImage } from '../../../src/workload/image/oci.js';
import {
  blobName,
  freshCache,
  needProgram,
  ociArchive,
  ociLayout,
  saved,
  skopeo,
  tarOf,
} from '../../support/images.js';
import { folderWith } from '../../support/folder.js';

beforeEach(freshCache);

const read = async (files, architecture = 'amd64') =>
  readImageArchive(await saved(await tarOf(files)), architecture);
const refusal = (message) => ({ code: 'input', message: expect.stringMatching(message) });

async function oldDockerLayout() {
  const layer = await tarOf({ hello: 'world' });
  const config = JSON.stringify({
    os: 'linux',
    architecture: 'amd64',
    config: { Cmd: ['sh'], Entrypoint: null },
    rootfs: { diff_ids: [digestOf(layer), digestOf(layer)] },
  });
  const Config = `${digestOf(config).slice(7)}.json`;
  const image = { Config, Layers: ['a/layer.tar', 'b/layer.tar'] };
  const files = {
    [Config]: config,
    'a/layer.tar': layer,
    'b/layer.tar': { link: '../a/layer.tar' },
    'manifest.json': JSON.stringify([image]),
  };
  return { files, layer, image };
}

test("the node's architecture is picked from an index, past attestations and variants for newer CPUs", async () => {
  const path = await ociArchive(['unknown/unknown', 'linux/amd64/v3', 'linux/arm64/v8', 'linux/amd64']);
  expect((await readImageArchive(path, 'amd64')).config.Entrypoint).toEqual(['linux/amd64']);
  expect((await readImageArchive(path, 'arm64')).config.Entrypoint).toEqual(['linux/arm64/v8']);
});

test('a gzipped archive, and one with ./ before its names, read like the plain one', async () => {
  const { files, images } = await ociLayout();
  const dotted = Object.fromEntries(Object.entries(files).map(([name, value]) => [`./${name}`, value]));
  for (const bytes of [gzipSync(await tarOf(files)), await tarOf(dotted)]) {
    const { layers } = await readImageArchive(await saved(bytes), 'amd64');
    expect(layers).toMatchObject([images[0].layer]);
    expect(digestOf(await readFile(layers[0].path))).toBe(images[0].layer.digest);
  }
});

test("Docker's old layout may link a repeated layer, gzip its layers, or come with an empty index", async () => {
  const { files, layer } = await oldDockerLayout();
  for (const change of [{}, { 'a/layer.tar': gzipSync(layer) }, { 'index.json': '{"manifests":null}' }]) {
    const { config, layers } = await read({ ...files, ...change });
    expect(config.Cmd).toEqual(['sh']);
    expect(layers.map(({ diffId }) => diffId)).toEqual([digestOf(layer), digestOf(layer)]);
  }
});

test('an archive for another architecture says which it holds', async () => {
  await expect(
    read((await ociLayout(['linux/arm64', 'windows/amd64', 'unknown/unknown'])).files),
  ).rejects.toMatchObject(refusal('is built for linux/arm64, windows/amd64, but the node is linux/amd64'));
  await expect(read((await oldDockerLayout()).files, 'arm64')).rejects.toMatchObject(
    refusal('built for linux/amd64'),
  );
});

test('a platform that is listed but was not saved asks for a pull of it', async () => {
  const { files, images } = await ociLayout(['linux/amd64', 'linux/arm64']);
  delete files[blobName(images[1].manifest.digest)];
  expect((await read(files)).layers).toHaveLength(1);
  await expect(read(files, 'arm64')).rejects.toMatchObject({
    hint: expect.stringContaining('--platform linux/arm64'),
  });
});

test('a changed layer or configuration is refused in either layout', async () => {
  const [oci, old, other] = [await ociLayout(), await oldDockerLayout(), await tarOf({ hello: 'there' })];
  for (const files of [
    { ...oci.files, [blobName(oci.images[0].layer.digest)]: other },
    { ...old.files, 'a/layer.tar': other },
    { ...old.files, 'a/layer.tar': gzipSync(other) },
    { ...old.files, [old.image.Config]: '{}' },
  ])
    await expect(read(files)).rejects.toMatchObject(refusal('is damaged'));
});

test('two images are ambiguous, but two tags of one are not', async () => {
  const { files, image } = await oldDockerLayout();
  await expect(read({ ...files, 'manifest.json': JSON.stringify([image, image]) })).rejects.toMatchObject(
    refusal('holds 2 images'),
  );
  const oci = await ociLayout();
  const index = JSON.stringify({ manifests: [oci.index, oci.index] });
  expect((await read({ ...oci.files, 'index.json': index })).layers).toHaveLength(1);
});

test('files that are no image are bad input', async () => {
  const whole = await tarOf((await ociLayout()).files);
  const cases: [Buffer | string, string][] = [
    ['', 'not a usable image'],
    ['FROM scratch\n'.repeat(100), 'not a whole tar file'],
    [whole.subarray(0, 1600), 'not a whole tar file'],
    [gzipSync(whole).subarray(0, 300), 'not a whole tar file'],
    [await tarOf({ 'bin/sh': 'x' }), 'neither index.json nor manifest.json'],
    [await tarOf({ 'manifest.json': '{"name":"a web app"}' }), 'its description'],
  ];
  for (const [bytes, message] of cases)
    await expect(readImageArchive(await saved(bytes), 'amd64')).rejects.toMatchObject(refusal(message));
  await expect(readImageArchive(folderWith(), 'amd64')).rejects.toMatchObject(refusal('not a file'));
});

test('names in an archive never become paths', async () => {
  const outside = folderWith();
  await read({
    ...(await ociLayout()).files,
    [`${'../'.repeat(12)}${outside}/a`]: 'a',
    [`${outside}/b`]: 'b',
  });
  expect(await readdir(outside)).toEqual([]);
});

test('an archive is unpacked once, and again when it is saved anew', async () => {
  const path = await ociArchive();
  const inode = async () => (await stat((await readImageArchive(path, 'amd64')).layers[0].path)).ino;
  expect(await inode()).toBe(await inode());
  await writeFile(path, await tarOf((await ociLayout(['linux/amd64/v2'])).files));
  expect((await readImageArchive(path, 'amd64')).config.Entrypoint).toEqual(['linux/amd64/v2']);
});

test('skopeo reads our archives, and we read its Docker and zstd ones', async (context) => {
  needProgram(context, 'skopeo');
  const original = await readImageArchive(await ociArchive(), 'amd64');
  const ours = (await writeImage('demo', 'amd64', original)).archive.path;
  const folder = dirname(await saved(''));
  for (const [format, flags, mediaType] of [
    ['docker-archive', [], /tar$/],
    ['oci-archive', ['--dest-compress-format=zstd'], /\+zstd$/],
  ] as const) {
    const theirs = join(folder, format);
    await skopeo('copy', ...flags, `oci-archive:${ours}`, `${format}:${theirs}:demo:1`);
    const { config, layers } = await readImageArchive(theirs, 'amd64');
    expect(config).toMatchObject(original.config);
    expect(layers).toMatchObject([
      { diffId: original.layers[0].diffId, mediaType: expect.stringMatching(mediaType) },
    ]);
  }
});
