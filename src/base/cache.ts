import { randomUUID } from 'node:crypto';
import { lstat, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { lock } from 'proper-lockfile';
import { matchesInventory, writeInventory } from './cache-inventory.js';
import { isDiskFull } from './disk-full.js';
import { messageOf, NodebenchError } from './errors.js';

// An entry is a folder holding these two, so that one rename publishes both.
const CONTENT = 'files';
const INVENTORY = 'inventory.json';

const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

export function cacheRoot(): string {
  const { NODEBENCH_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(NODEBENCH_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'nodebench'));
}

/**
 * The folder cached under a key such as `builds/abc123`, filled first if it is missing or damaged.
 * `fill` writes to a temporary folder, so it must not record that folder's path.
 */
export async function cachedFolder(key: string, fill: (folder: string) => Promise<void>): Promise<string> {
  const cached = await findCachedFolder(key);
  if (cached) return cached;
  return withScratchFolder(async (staged) => {
    const content = join(staged, CONTENT);
    await mkdir(content);
    await fill(content);
    await writeInventory(content, join(staged, INVENTORY));
    await publish(staged, key);
    return join(cacheRoot(), key, CONTENT);
  });
}

/** Undefined unless every file is still there, as it was written. */
export async function findCachedFolder(key: string): Promise<string | undefined> {
  const content = join(cacheRoot(), key, CONTENT);
  return (await matchesInventory(content, join(content, '..', INVENTORY))) ? content : undefined;
}

/** Lends an empty folder on the cache's file system: /tmp is often small, or forbids running programs. */
export async function withScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const parent = join(cacheRoot(), 'partial');
  const folder = join(parent, randomUUID());
  await makeFolder(folder);
  try {
    await removeAbandoned(parent);
    return await use(folder);
  } catch (error) {
    throw isDiskFull(error) ? unwritable(error) : error;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function makeFolder(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
  } catch (cause) {
    throw unwritable(cause);
  }
}

function unwritable(cause: unknown): NodebenchError {
  const [problem, hint] = isDiskFull(cause)
    ? ['the disk is full.', 'Free some space, or set NODEBENCH_CACHE to a folder on another disk.']
    : [messageOf(cause), 'Set NODEBENCH_CACHE to a folder that you can write to.'];
  return new NodebenchError('run', `Cannot write to the cache in ${cacheRoot()}: ${problem}`, {
    hint,
    cause,
  });
}

async function removeAbandoned(parent: string): Promise<void> {
  // Settled, not awaited one by one: a live neighbour may remove its own folder meanwhile.
  await Promise.allSettled(
    (await readdir(parent)).map(async (name) => {
      const { mtimeMs } = await lstat(join(parent, name));
      if (Date.now() - mtimeMs > ABANDONED_AFTER_MS) await rm(join(parent, name), { recursive: true });
    }),
  );
}

async function publish(staged: string, key: string): Promise<void> {
  const entry = join(cacheRoot(), key);
  await makeFolder(dirname(entry));
  // The lock keeps one process from removing, as damaged, an entry that another has just replaced.
  const release = await lock(entry, {
    realpath: false,
    retries: { retries: 600, factor: 1, minTimeout: 50 },
    // The default throws from a timer. The rename is atomic with or without the lock.
    onCompromised: () => undefined,
  });
  try {
    if (await findCachedFolder(key)) return;
    await rm(entry, { recursive: true, force: true });
    await rename(staged, entry);
  } finally {
    await release();
  }
}
