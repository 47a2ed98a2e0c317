import { lstat, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { cachedFolder, withScratchFolder } from '../../base/cache.js';
import { messageOf, NodebenchError } from '../../base/errors.js';
import { printable } from '../../base/printable.js';
import { readElf, readLinkage } from '../../workload/elf.js';
import { runsHere, type Binary, type BinaryOptions } from './binary.js';
import type { Component } from './components.js';
import { condaForge } from './conda.js';
import { debianPackages } from './debian.js';
import { checkProgram, readVersion } from './inspect.js';
import { officialReleases } from './release.js';
import type { Source } from './source.js';
import { componentKey, copyProgram, findStored, readRecord, writeRecord } from './store.js';

const SOURCES = [condaForge, debianPackages, officialReleases];

/** A component's programs from the cache, or else from the first source that delivers them in working order. */
export async function obtain(component: Component, options: BinaryOptions): Promise<Binary[]> {
  const stored = await findCached(component, options);
  if (stored) return stored;
  return firstSuccess(
    `${component.name} ${component.accepts}`,
    SOURCES.map((source) => [source.name, () => fetchFrom(source, component, options)]),
    options,
  );
}

/** Tries named attempts in order. Undefined means "does not apply"; every failure is listed if none succeeds. */
export async function firstSuccess<T>(
  wanted: string,
  attempts: readonly (readonly [string, () => Promise<T | undefined>])[],
  { architecture, signal }: BinaryOptions,
): Promise<T> {
  const failures: string[] = [];
  for (const [name, attempt] of attempts) {
    try {
      const result = await attempt();
      if (result !== undefined) return result;
    } catch (error) {
      signal?.throwIfAborted();
      // A bad setting or an unwritable cache is no fault of one source.
      if (error instanceof NodebenchError) throw error;
      failures.push(`\n  ${name}: ${printable(messageOf(error))}`);
    }
  }
  throw new NodebenchError('run', `Cannot get ${wanted} for linux/${architecture}.${failures.join('')}`, {
    hint: 'Check that the version exists. On a closed network, set HTTPS_PROXY or NODEBENCH_MIRROR, or name a folder of binaries.',
  });
}

export async function findCached(
  component: Component,
  options: BinaryOptions,
): Promise<Binary[] | undefined> {
  const asDefault = await findStored(keyOf({ ...component, isChosen: false }, options), component.accepts);
  return asDefault ?? findStored(keyOf(component, options), component.accepts);
}

function keyOf({ name, isChosen }: Component, { architecture }: BinaryOptions): string {
  return componentKey(architecture, isChosen ? `chosen-${name}` : name);
}

function fetchFrom(
  source: Source,
  component: Component,
  options: BinaryOptions,
): Promise<Binary[] | undefined> {
  return withScratchFolder(async (scratch) => {
    const version = await source.unpack(component, scratch, options);
    if (!version) return undefined;
    const key = `${keyOf(component, options)}/${version}`;
    const folder = await cachedFolder(key, async (staged) => {
      const files = [...component.programs];
      for (const name of files) await copyProgram(await findProgram(scratch, name), join(staged, name));
      if (component.libraryPackages) files.push(...(await copyLibraries(files, scratch, staged)));
      for (const name of component.programs) await checkCopy(name, join(staged, name), options);
      await writeRecord(staged, files, version);
    });
    return readRecord(folder);
  });
}

/** Packages disagree on folders, and also give a program's name to documentation and shell completions. */
async function findProgram(folder: string, name: string): Promise<string> {
  for (const path of await readdir(folder, { recursive: true })) {
    if (basename(path) !== name || path.includes('/share/')) continue;
    if ((await lstat(join(folder, path))).isFile()) return join(folder, path);
  }
  throw new Error(`its package holds no ${name}`);
}

/** Copies the libraries that came with the programs and that they load. Returns their names. */
async function copyLibraries(programs: readonly string[], from: string, to: string): Promise<string[]> {
  const unpacked = await readdir(from, { recursive: true });
  const files = new Set(programs);
  for (const file of files) {
    const elf = await readElf(join(to, file));
    for (const name of elf ? (await readLinkage(elf)).needed : []) {
      const path = unpacked.find((each) => basename(each) === name);
      if (!path || files.has(name)) continue;
      await copyProgram(join(from, path), join(to, name));
      files.add(name);
    }
  }
  return [...files].slice(programs.length);
}

/** Starting the copy shows that it needs nothing more from its package, and no library that this machine lacks. */
async function checkCopy(name: string, path: string, options: BinaryOptions): Promise<void> {
  try {
    await checkProgram(path, options.architecture);
    if (runsHere(options.architecture)) await readVersion(name, path, options);
  } catch (cause) {
    throw new Error(`its ${name} ${messageOf(cause)}`, { cause });
  }
}
