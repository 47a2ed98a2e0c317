import { constants } from 'node:fs';
import { chmod, copyFile, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import semver from 'semver';
import { cacheRoot, findCachedFolder } from '../../base/cache.js';
import { digestOfFile } from '../../base/digest.js';
import type { Architecture, Binary } from './binary.js';

const RECORD = 'binaries.json';

type Recorded = Omit<Binary, 'path'>;

export function componentKey(architecture: Architecture, component: string): string {
  return `binaries/${architecture}/${component}`;
}

/** The newest intact entry of a component within a semver range. */
export async function findStored(key: string, range: string): Promise<Binary[] | undefined> {
  const versions = await readdir(join(cacheRoot(), key)).catch(() => []);
  for (const version of semver.rsort(versions.filter((entry) => semver.satisfies(entry, range)))) {
    const folder = await findCachedFolder(`${key}/${version}`);
    if (folder) return readRecord(folder);
  }
  return undefined;
}

/** A copy, never a link: conda's files are hard links into a cache of its own. */
export async function copyProgram(from: string, to: string): Promise<void> {
  await copyFile(from, to, constants.COPYFILE_FICLONE);
  await chmod(to, 0o755);
}

export async function writeRecord(folder: string, names: readonly string[], version: string): Promise<void> {
  const record: Recorded[] = [];
  for (const name of names) {
    const path = join(folder, name);
    record.push({ name, version, digest: await digestOfFile(path) });
  }
  await writeFile(join(folder, RECORD), JSON.stringify(record));
}

export async function readRecord(folder: string): Promise<Binary[]> {
  const record = JSON.parse(await readFile(join(folder, RECORD), 'utf8')) as Recorded[];
  return record.map(({ name, version, digest }) => ({ name, path: join(folder, name), version, digest }));
}
