import type { Stats } from 'node:fs';
import { access, constants, lstat, readdir, readFile, readlink, stat, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { cachedFolder } from '../../base/cache.js';
import { digestOf, digestOfFile } from '../../base/digest.js';
import { unreadable } from '../unreadable.js';
import { writeTar, type TarMember } from './tar.js';

export interface Layer {
  path: string;
  mediaType: string;
  /** Of the file as it is, compressed or not. */
  digest: string;
  size: number;
  /** The digest of the uncompressed tar. */
  diffId: string;
}

interface Found {
  name: string;
  path: string;
  stats: Stats;
}

/** A layer of local files and folders, by their paths in the image. */
export async function buildLayer(contents: Readonly<Record<string, string>>): Promise<Layer> {
  const found: Found[] = [];
  for (const target of Object.keys(contents).sort()) {
    const path = contents[target]!;
    try {
      await walk({ name: target.slice(1), path, stats: await stat(path) }, found);
    } catch (cause) {
      throw unreadable(path, cause);
    }
  }
  const listing = found.map(({ name, path, stats }) => [name, path, stats.size, stats.mode, stats.ctimeMs]);
  const folder = await cachedFolder(
    `layers/${digestOf(JSON.stringify(listing)).slice(-32)}`,
    async (staging) => {
      await writeTar(join(staging, 'layer.tar'), await asMembers(found));
      await writeFile(join(staging, 'digest'), await digestOfFile(join(staging, 'layer.tar')));
    },
  );
  const path = join(folder, 'layer.tar');
  const digest = await readFile(join(folder, 'digest'), 'utf8');
  return {
    path,
    mediaType: 'application/vnd.oci.image.layer.v1.tar',
    digest,
    size: (await stat(path)).size,
    diffId: digest,
  };
}

async function walk(item: Found, found: Found[]): Promise<void> {
  const { name, path, stats } = item;
  // The runtime makes devices itself, and sockets mean nothing in an image.
  if (name !== '' && (stats.isFile() || stats.isDirectory() || stats.isSymbolicLink())) found.push(item);
  if (stats.isFile()) await access(path, constants.R_OK);
  if (!stats.isDirectory()) return;
  for (const child of (await readdir(path)).sort()) {
    const childPath = join(path, child);
    await walk({ name: posix.join(name, child), path: childPath, stats: await lstat(childPath) }, found);
  }
}

// Hard links stay links: a BusyBox root has hundreds to one program.
async function asMembers(found: readonly Found[]): Promise<TarMember[]> {
  const firstNames = new Map<string, string>();
  const members: TarMember[] = [];
  for (const item of found) {
    const { header, body } = await asMember(item);
    const inode = body && item.stats.nlink > 1 ? await inodeOf(item.path) : undefined;
    const linkname = inode && firstNames.get(inode);
    if (inode && !linkname) firstNames.set(inode, item.name);
    members.push(linkname ? { header: { ...header, size: 0, type: 'link', linkname } } : { header, body });
  }
  return members;
}

async function inodeOf(path: string): Promise<string> {
  const { dev, ino } = await stat(path, { bigint: true });
  return `${dev}:${ino}`;
}

// Modes are levelled, so that a umask changes neither the digest nor what a non-root image can read.
async function asMember({ name, path, stats }: Found): Promise<TarMember> {
  if (stats.isSymbolicLink())
    return { header: { name, size: 0, mode: 0o777, type: 'symlink', linkname: await readlink(path) } };
  if (stats.isDirectory())
    return {
      header: { name: `${name}/`, size: 0, mode: stats.mode & 0o1000 ? 0o1777 : 0o755, type: 'directory' },
    };
  return {
    header: { name, size: stats.size, mode: stats.mode & 0o100 ? 0o755 : 0o644, type: 'file' },
    body: { path },
  };
}
