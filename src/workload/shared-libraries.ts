import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { NodebenchError } from '../base/errors.js';
import { readElf, readLinkage, type Elf } from './elf.js';

const DEFAULT_FOLDERS = ['/lib64', '/usr/lib64', '/lib', '/usr/lib'];
/** glibc opens these itself: to end or cancel a thread and, before 2.34, to look up users and hosts. */
const OPENED_BY_GLIBC = ['libgcc_s.so.1', 'libnss_files.so.2', 'libnss_dns.so.2'];

interface Loaded {
  elf: Elf;
  /** What `$ORIGIN` stands for. */
  origin: string;
  /** Unlike a RUNPATH, an RPATH also serves the libraries that a file brings in. */
  inheritedRpath: string[];
}

/**
 * This machine's file for each name that the program loads, its interpreter included. It follows the search order of
 * ld.so(8) by reading alone, since `ldd` may run what the file names.
 */
export async function sharedLibraries(program: Elf): Promise<Map<string, string>> {
  const { interpreter = '' } = await readLinkage(program);
  const linker = isAbsolute(interpreter) && (await firstLibrary([interpreter], program));
  if (!linker) throw missing(program, program, interpreter);
  const linkerName = (await readLinkage(linker)).soname;
  const systemFolders = [
    ...(await configuredFolders('/etc/ld.so.conf')),
    dirname(await realpath(interpreter)),
    ...DEFAULT_FOLDERS,
  ];

  const found = new Map([[interpreter, interpreter]]);
  const origin = dirname(await realpath(program.path));
  const queue: Loaded[] = [{ elf: program, origin, inheritedRpath: [] }];
  for (const { elf, origin, inheritedRpath } of queue) {
    const { needed, rpath, runpath, soname } = await readLinkage(elf);
    const rpathFolders = [...(runpath ? [] : foldersIn(rpath, origin)), ...inheritedRpath];
    const folders = [
      ...(runpath ? [] : rpathFolders),
      ...foldersIn(process.env.LD_LIBRARY_PATH, origin),
      ...foldersIn(runpath, origin),
      ...systemFolders,
    ];
    for (const name of [...needed, ...(soname === 'libc.so.6' ? OPENED_BY_GLIBC : [])]) {
      if (found.has(name) || name === linkerName) continue;
      const library = await firstLibrary(candidatesFor(name, folders), program);
      if (!library && needed.includes(name)) throw missing(program, elf, name);
      if (!library) continue;
      found.set(name, library.path);
      queue.push({ elf: library, origin: dirname(library.path), inheritedRpath: rpathFolders });
    }
  }
  return found;
}

// A relative path is looked for in the working folder, which a container does not share.
function candidatesFor(name: string, folders: readonly string[]): string[] {
  if (isAbsolute(name)) return [name];
  return name.includes('/') ? [] : folders.map((folder) => `${folder}/${name}`);
}

async function firstLibrary(paths: readonly string[], { architecture }: Elf): Promise<Elf | undefined> {
  for (const path of paths) {
    if (!(await stat(path).catch(() => undefined))?.isFile()) continue;
    const elf = await readElf(path);
    if (elf?.architecture === architecture) return elf;
  }
  return undefined;
}

function foldersIn(searchPath: string | undefined, origin: string): string[] {
  const folders = searchPath?.split(':').filter(Boolean) ?? [];
  return folders.map((folder) => folder.replaceAll(/\$ORIGIN|\$\{ORIGIN\}/g, () => origin));
}

/** The folders that ldconfig(8) indexes. Distributions include files only as `FOLDER/*.conf`. */
async function configuredFolders(file: string): Promise<string[]> {
  const folders: string[] = [];
  const text = await readFile(file, 'utf8').catch(() => '');
  for (const line of text.split('\n').map((written) => written.replace(/#.*/, '').trim())) {
    if (isAbsolute(line)) folders.push(line);
    const included = /^include\s+(.+)/.exec(line)?.[1];
    if (!included) continue;
    const folder = resolve(dirname(file), dirname(included));
    const ending = basename(included).replace('*', '');
    for (const name of (await readdir(folder).catch((): string[] => [])).sort())
      if (name.endsWith(ending)) folders.push(...(await configuredFolders(join(folder, name))));
  }
  return folders;
}

function missing(program: Elf, needer: Elf, name: string): NodebenchError {
  const through = needer === program ? '' : ` (for ${basename(needer.path)})`;
  return new NodebenchError(
    'input',
    `${program.path} needs ${name}${through}, which this machine does not have for ${program.architecture}.`,
    { hint: 'Install it, name its folder in LD_LIBRARY_PATH, or use image, archive or rootfs.' },
  );
}
