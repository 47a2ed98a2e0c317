import { chmod, mkdir, mkdtemp, readdir, readFile, rm, truncate, utimes, writeFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { cachedFolder, cacheRoot } from '../../src/base/cache.js';

let root: string;
beforeEach(async () => {
  root = await mkdtemp(join(tmpdir(), 'nodebench-cache-'));
  vi.stubEnv('NODEBENCH_CACHE', root);
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await rm(root, { recursive: true });
});

const writing = (text: string) => async (folder: string) => {
  await mkdir(join(folder, 'bin'));
  await writeFile(join(folder, 'bin/program'), text, { mode: 0o755 });
};
const programIn = (folder: string) => readFile(join(folder, 'bin/program'), 'utf8');

test('the root is NODEBENCH_CACHE, else below XDG_CACHE_HOME, else below the home folder', () => {
  vi.stubEnv('XDG_CACHE_HOME', '/xdg');
  expect(cacheRoot()).toBe(root);
  vi.stubEnv('NODEBENCH_CACHE', '');
  expect(cacheRoot()).toBe('/xdg/nodebench');
  vi.stubEnv('XDG_CACHE_HOME', '');
  expect(cacheRoot()).toBe(join(homedir(), '.cache/nodebench'));
});

test('a folder is filled once and holds only what was put there', async () => {
  await cachedFolder('builds/a', writing('first'));
  const folder = await cachedFolder('builds/a', writing('second'));
  expect(await programIn(folder)).toBe('first');
  expect(await readdir(folder)).toEqual(['bin']);
});

test('a fill that fails halfway leaves nothing behind', async () => {
  const failing = async (folder: string) => {
    await writing('half')(folder);
    throw new Error('compiler crashed');
  };
  await expect(cachedFolder('builds/a', failing)).rejects.toThrow('compiler crashed');
  expect(await readdir(root, { recursive: true })).toEqual(['partial']);
});

test.each([
  ['truncated', (path: string) => truncate(path, 2)],
  ['overwritten at its size', (path: string) => writeFile(path, 'FIRST')],
  ['deleted', (path: string) => rm(path)],
  ['no longer executable', (path: string) => chmod(path, 0o644)],
])('an entry is filled again when a file is %s', async (_, damage) => {
  await damage(join(await cachedFolder('builds/a', writing('first')), 'bin/program'));
  expect(await programIn(await cachedFolder('builds/a', writing('second')))).toBe('second');
});

test('a large file is filled again when overwritten, even with its time set back, but not when only touched', async () => {
  const large = (letter) => letter.repeat(5 * 2 ** 20);
  const path = join(await cachedFolder('builds/a', writing(large('a'))), 'bin/program');
  const firstLetter = async () => (await programIn(await cachedFolder('builds/a', writing('b'))))[0];
  await utimes(path, 1, 1);
  expect(await firstLetter()).toBe('a');
  await writeFile(path, large('x'));
  await utimes(path, 1, 1);
  expect(await firstLetter()).toBe('b');
});

test('an entry without digests still serves, and is checked from then on', async () => {
  const folder = await cachedFolder('builds/a', writing('first'));
  await writeFile(join(folder, '../inventory.json'), '[{"path":"bin/program","bytes":5,"executable":true}]');
  expect(await programIn(await cachedFolder('builds/a', writing('second')))).toBe('first');
  await writeFile(join(folder, 'bin/program'), 'FIRST');
  expect(await programIn(await cachedFolder('builds/a', writing('second')))).toBe('second');
});

test('racing fills all see the same winner', async () => {
  const seen = await Promise.all(
    ['a', 'b', 'c', 'd'].map(async (text) => programIn(await cachedFolder('builds/a', writing(text)))),
  );
  expect(new Set(seen).size).toBe(1);
});

test('what a killed process left is removed after a day, and recent work is not', async () => {
  await mkdir(join(root, 'partial/old'), { recursive: true });
  await mkdir(join(root, 'partial/recent'));
  await utimes(join(root, 'partial/old'), 0, 0);
  await cachedFolder('builds/a', writing('first'));
  expect(await readdir(join(root, 'partial'))).toEqual(['recent']);
});

test('a cache that cannot be written names the setting that moves it', async () => {
  await writeFile(join(root, 'file'), '');
  vi.stubEnv('NODEBENCH_CACHE', join(root, 'file'));
  await expect(cachedFolder('builds/a', writing('first'))).rejects.toMatchObject({
    hint: expect.stringContaining('NODEBENCH_CACHE'),
  });
});
