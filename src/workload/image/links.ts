import { readFile, stat, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { cachedFolder } from '../../base/cache.js';
import { NodebenchError } from '../../base/errors.js';
import { hexOf, readUnzipped } from './blob.js';
import type { Layer } from './layer.js';
import { tarEntries } from './tar.js';

/** Linux's own limit. */
const MAX_LINKS_FOLLOWED = 40;

/** A path, and where it links to; null for a folder or a deletion, which ends a lower layer's link there. */
type Change = [path: string, target: string | null];

/**
 * The same contents, under the paths that the image's links lead to.
 * A layer with /bin/tool would otherwise hide Debian's link from /bin to /usr/bin, and with it the shell.
 */
export async function throughLinks(
  layers: readonly Layer[],
  contents: Readonly<Record<string, string>>,
): Promise<Record<string, string>> {
  const links = new Map<string, string | null>();
  for (const layer of layers) for (const [path, target] of await changesIn(layer)) links.set(path, target);
  const placed: Record<string, string> = {};
  for (const [target, local] of Object.entries(contents)) {
    // A folder merges into what a link leads to; a file replaces the link.
    const isFolder = (await stat(local)).isDirectory();
    const path = isFolder
      ? realPath(target, links)
      : posix.join(realPath(posix.dirname(target), links), posix.basename(target));
    if (path in placed)
      throw new NodebenchError('input', `Two entries under files lead to ${path} in the image.`);
    placed[path] = local;
  }
  return placed;
}

function realPath(path: string, links: ReadonlyMap<string, string | null>): string {
  const parts = path.split('/');
  let real = '/';
  for (let followed = 0; parts.length > 0;) {
    const next = posix.join(real, parts.shift()!);
    const target = links.get(next);
    if (!target) {
      real = next;
      continue;
    }
    if (++followed > MAX_LINKS_FOLLOWED)
      throw new NodebenchError('input', `${path} is a loop of links in the image.`);
    parts.unshift(...target.split('/'));
    if (target.startsWith('/')) real = '/';
  }
  return real;
}

async function changesIn({ path, digest, mediaType }: Layer): Promise<Change[]> {
  // Node 20 cannot unpack zstd.
  if (mediaType.endsWith('+zstd')) return [];
  const folder = await cachedFolder(`links/${hexOf(digest)}`, async (staging) => {
    const deleted: Change[] = [];
    const made: Change[] = [];
    // Not strict: some builders leave out a layer's closing blocks, and runtimes accept that.
    await readUnzipped(path, async (bytes) => {
      for await (const { header, body } of tarEntries(bytes, { strict: false })) {
        const name = posix.resolve('/', header.name);
        if (header.type === 'symlink') made.push([name, header.linkname ?? null]);
        else if (header.type === 'directory') made.push([name, null]);
        else if (name.includes('/.wh.')) deleted.push([name.replace('/.wh.', '/'), null]);
        await body.cancel();
      }
    });
    await writeFile(join(staging, 'links.json'), JSON.stringify([...deleted, ...made]));
  });
  return JSON.parse(await readFile(join(folder, 'links.json'), 'utf8')) as Change[];
}
