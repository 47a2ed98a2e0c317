import { readdir, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import semver from 'semver';
import { cachedFolder } from '../../base/cache.js';
import { digestOf } from '../../base/digest.js';
import { hasErrno, messageOf, NodebenchError } from '../../base/errors.js';
import type { Binary, BinaryOptions } from './binary.js';
import type { Component } from './components.js';
import { checkProgram, readVersion, UNKNOWN_VERSION } from './inspect.js';
import { copyProgram, readRecord, writeRecord } from './store.js';

/** Copies a user's file into the cache, so that rebuilding it cannot change a run under way. */
export async function adoptProgram(name: string, path: string, options: BinaryOptions): Promise<Binary> {
  try {
    const stats = await stat(path);
    if (!stats.isFile()) throw new Error('is not a file');
    const identity = [name, resolve(path), stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs];
    const id = digestOf(identity.join('\n')).slice(-24);
    const folder = await cachedFolder(`binaries/${options.architecture}/own/${id}`, async (staged) => {
      const copy = join(staged, name);
      await checkProgram(path, options.architecture);
      await copyProgram(path, copy);
      const version = await readVersion(name, copy, options);
      if (version === UNKNOWN_VERSION && name.startsWith('kube'))
        throw new Error('states no Kubernetes version');
      await writeRecord(staged, [name], version);
    });
    return (await readRecord(folder))[0]!;
  } catch (cause) {
    options.signal?.throwIfAborted();
    if (cause instanceof NodebenchError) throw cause;
    throw new NodebenchError('input', `${path} ${describeProblem(cause)}.`, {
      hint: `Name a ${name} program built for linux/${options.architecture}.`,
      cause,
    });
  }
}

/** Undefined unless the user's folder has the component. */
export async function ownBinaries(
  component: Component,
  options: BinaryOptions,
): Promise<Binary[] | undefined> {
  const paths = await ownPrograms(component, options);
  if (paths.length === 0) return undefined;
  return Promise.all(paths.map((path) => adoptProgram(basename(path), path, options)));
}

/** The paths of a component's programs in the user's folder: all of them, or none. */
export async function ownPrograms({ programs }: Component, { folder }: BinaryOptions): Promise<string[]> {
  if (!folder) return [];
  const entries = await listFolder(folder);
  const present = programs.filter((name) => entries.includes(name));
  const missing = programs.filter((name) => !entries.includes(name));
  if (present.length === 0 || missing.length === 0) return present.map((name) => join(folder, name));
  throw new NodebenchError('input', `${folder} has ${present[0]} but not ${missing.join(' or ')}.`, {
    hint: `${programs.join(', ')} must come from one release: put all of them there, or none.`,
  });
}

/** The paths that may hold this version: in sub-folders named like `v1.33.4`, newest first, then in the folder itself. */
export async function ownKubernetesCandidates(
  name: string,
  range: string,
  { folder }: BinaryOptions,
): Promise<string[]> {
  if (!folder) return [];
  const versions = (await listFolder(folder)).filter((entry) => semver.satisfies(entry, range));
  const candidates: string[] = [];
  for (const place of [...semver.rsort(versions).map((version) => join(folder, version)), folder]) {
    if ((await listFolder(place)).includes(name)) candidates.push(join(place, name));
  }
  return candidates;
}

export async function findOwnKubernetes(
  name: string,
  range: string,
  options: BinaryOptions,
): Promise<Binary | undefined> {
  for (const path of await ownKubernetesCandidates(name, range, options)) {
    const binary = await adoptProgram(name, path, options);
    // A vendor's 1.33.4-eks-1 or a local 1.33.4-dirty is what its owner means by 1.33.4.
    if (binary.version === range || semver.satisfies(semver.coerce(binary.version) ?? '', range))
      return binary;
    options.onProgress?.(`Not using ${path}: it is ${binary.version}, not ${range}`);
  }
  return undefined;
}

async function listFolder(folder: string): Promise<string[]> {
  try {
    return await readdir(folder);
  } catch (cause) {
    throw new NodebenchError('input', `The binaries folder ${folder} ${describeProblem(cause)}.`, {
      hint: 'Name the folder that holds programs such as kubelet and etcd.',
      cause,
    });
  }
}

function describeProblem(error: unknown): string {
  if (hasErrno(error, 'ENOENT')) return 'does not exist';
  if (hasErrno(error, 'ENOTDIR')) return 'is, or lies below, a plain file';
  return error instanceof Error && 'errno' in error ? `cannot be used: ${error.message}` : messageOf(error);
}
