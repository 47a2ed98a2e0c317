import { readFile, rename, stat, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { cachedFolder } from '../../base/cache.js';
import { digestOf } from '../../base/digest.js';
import { hasErrno, messageOf, NodebenchError } from '../../base/errors.js';
import { hexOf, readUnzipped, saveBlob } from './blob.js';
import { notAnImage, type Descriptor } from './manifest.js';
import { tarEntries } from './tar.js';

const LISTING = 'members.json';
const SAVE_HINT = 'Write it with `docker save -o FILE IMAGE`; it may be gzipped.';

export interface Member extends Descriptor {
  path: string;
}

/**
 * An image archive's files by their names in it, unpacked into the cache.
 * They are stored under their digests, so no name in an archive ever becomes a path here.
 */
export async function unpackArchive(path: string): Promise<Map<string, Member>> {
  const stats = await stat(path);
  if (!stats.isFile()) throw notAnImage(path, 'it is not a file', `${SAVE_HINT} For a folder, use rootfs.`);
  const key = digestOf(JSON.stringify([path, stats.size, stats.ctimeMs])).slice(-32);
  const folder = await cachedFolder(`archives/${key}`, async (staging) => {
    const members = await readUnzipped(path, (bytes) => saveMembers(bytes, staging)).catch(
      (cause: unknown) => {
        if (hasErrno(cause, 'ENOSPC')) throw cause;
        if (hasErrno(cause, 'EACCES')) throw new NodebenchError('input', `You may not read ${path}.`);
        const reason = messageOf(cause).replace(/\.$/, '');
        throw notAnImage(path, `it is not a whole tar file (${reason})`, SAVE_HINT);
      },
    );
    if (!members.has('index.json') && !members.has('manifest.json')) {
      const hint = `${SAVE_HINT} What \`docker export\` writes is a file system: unpack it and use rootfs.`;
      throw notAnImage(path, 'it holds neither index.json nor manifest.json', hint);
    }
    await writeFile(join(staging, LISTING), JSON.stringify([...members]));
  });
  const listing = JSON.parse(await readFile(join(folder, LISTING), 'utf8')) as [string, Descriptor][];
  return new Map(listing.map(([name, blob]) => [name, { ...blob, path: join(folder, hexOf(blob.digest)) }]));
}

async function saveMembers(
  bytes: AsyncIterable<Uint8Array>,
  folder: string,
): Promise<Map<string, Descriptor>> {
  const members = new Map<string, Descriptor>();
  const links = new Map<string, string>();
  const incoming = join(folder, 'incoming');
  for await (const { header, body } of tarEntries(bytes, { strict: true })) {
    const name = posix.normalize(header.name);
    if (header.type === 'file') {
      const digest = await saveBlob(body, incoming);
      await rename(incoming, join(folder, hexOf(digest)));
      members.set(name, { digest, size: header.size });
      continue;
    }
    // `docker save` writes a repeated layer once, and links to it.
    const base = header.type === 'symlink' ? posix.dirname(name) : '.';
    if (header.linkname) links.set(name, posix.join(base, header.linkname));
    await body.cancel();
  }
  for (const [name, target] of links) if (members.has(target)) members.set(name, members.get(target)!);
  return members;
}
