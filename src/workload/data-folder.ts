import { createReadStream, createWriteStream } from 'node:fs';
import { copyFile, mkdir, readdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { cachedFolder } from '../base/cache.js';
import { digestOf } from '../base/digest.js';
import { unreadable } from './unreadable.js';

/** A cached copy of the folder with its .gz files unpacked, so that workloads need no decompressor. */
export async function unpackedCopy(folder: string): Promise<string> {
  const files: { name: string; size: number; changedMs: number }[] = [];
  for (const name of (await readdir(folder, { recursive: true })).sort()) {
    const stats = await stat(join(folder, name)).catch((cause: unknown) => {
      throw unreadable(join(folder, name), cause);
    });
    if (stats.isFile()) files.push({ name, size: stats.size, changedMs: stats.ctimeMs });
  }
  return cachedFolder(`data/${digestOf(JSON.stringify([folder, files])).slice(-32)}`, async (staging) => {
    const names = new Set(files.map(({ name }) => name));
    for (const name of names) {
      const unpacked = name.replace(/\.gz$/, '');
      // `gunzip --keep` leaves both; the plain file is the one that people go on to edit.
      if (unpacked === name || !names.has(unpacked))
        await copyUnpacked(join(folder, name), join(staging, unpacked));
    }
  });
}

async function copyUnpacked(source: string, target: string): Promise<void> {
  await mkdir(dirname(target), { recursive: true });
  try {
    if (source.endsWith('.gz'))
      await pipeline(createReadStream(source), createGunzip(), createWriteStream(target));
    else await copyFile(source, target);
  } catch (cause) {
    throw unreadable(source, cause);
  }
}
