import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { cachedFolder } from '../base/cache.js';
import { digestOf, digestOfFile } from '../base/digest.js';
import { NodebenchError } from '../base/errors.js';
import { packagePath } from '../base/package.js';
import type { LocalFile } from '../host/host.js';
import { localHost } from '../host/local.js';
import type { BuildRecipe } from '../experiment/image-recipe.js';

const INCLUDE_FLAG = /(?:^|\0)-I\0?([^\0]+)/g;
const INCLUDE_LINE = /#[ \t]*include[ \t]*["<]([^">\n]+)/g;

const STATIC_LIBRARY_HINT =
  'Programs are linked statically. Install gcc and glibc-static on Fedora, Amazon Linux and RHEL (there from the CodeReady Builder repository; on Rocky and Alma 9, `dnf --enablerepo=crb`), glibc-devel-static on SUSE, or libc6-dev on Debian and Ubuntu.';

export interface CProgram {
  name: string;
  folder: string;
  recipe: BuildRecipe;
}

/** Makes static Linux programs for one architecture. */
export interface Compiler {
  /** Differs between compilers that would give different programs. */
  identity: string;
  compile(program: CProgram, outputPath: string): Promise<void>;
}

export const PROBE = smallProgram('probe', 'workloads/probe', [
  'probe.c',
  'records.c',
  'threads.c',
  'live.c',
  'surroundings.c',
  'cgroup.c',
  'files.c',
]);

export function smallProgram(name: string, packageFolder: string, sources: string[]): CProgram {
  return { name, folder: packagePath(packageFolder), recipe: { sources, flags: ['-Os'], libraries: [] } };
}

/** The compiler's arguments, for a run in the program's folder. */
export function compilerArguments({ recipe }: CProgram, outputPath: string): string[] {
  return [
    '-static',
    '-s',
    ...recipe.flags,
    '-o',
    outputPath,
    ...recipe.sources,
    ...recipe.libraries.map((name) => `-l${name}`),
  ];
}

export function defaultCompiler(): string {
  return process.env.CC || 'cc';
}

export async function localCompiler(command = defaultCompiler(), signal?: AbortSignal): Promise<Compiler> {
  const words = command.trim().split(/\s+/);
  const version = await localHost.run([...words, '--version']);
  if (version.exitCode !== 0) {
    throw new NodebenchError(
      'run',
      `The probe and built-in workloads need a C compiler, and ${command} does not run.`,
      {
        hint: 'Install gcc, or name a compiler with CC or `compiler` in the job.',
      },
    );
  }
  return {
    identity: `${command} ${process.arch} ${version.stdout}`,
    async compile(program, outputPath) {
      const { exitCode, stderr } = await localHost.run(
        [...words, ...compilerArguments(program, outputPath)],
        { cwd: program.folder, signal },
      );
      signal?.throwIfAborted();
      if (exitCode !== 0) throw compileError(program, stderr);
    },
  };
}

export function compileError({ name }: CProgram, stderr: string): NodebenchError {
  // Linkers and languages differ in the words around the library's name.
  const lacksLibrary = /\s-l(c|m|gomp|pthread)\b|omp\.h/.test(stderr);
  return new NodebenchError(
    lacksLibrary ? 'run' : 'input',
    `${name} does not compile:\n${stderr.split('\n').slice(0, 20).join('\n')}`,
    {
      hint: lacksLibrary ? STATIC_LIBRARY_HINT : undefined,
    },
  );
}

/** Compiles unless the cache holds this program from the same sources and compiler. */
export async function buildProgram(program: CProgram, compiler: Compiler): Promise<LocalFile> {
  const sources = await Promise.all(
    (await sourceFiles(program)).map(async (path) => digestOf(await readFile(path))),
  );
  const key = digestOf(JSON.stringify([program.name, program.recipe, compiler.identity, sources])).slice(-32);
  const folder = await cachedFolder(`builds/${key}`, (staging) =>
    compiler.compile(program, join(staging, program.name)),
  );
  const path = join(folder, program.name);
  return { path, digest: await digestOfFile(path) };
}

/** The sources, and the files that they include from beside them or from an `-I` folder, however indirectly. */
export async function sourceFiles({ folder, recipe }: CProgram): Promise<string[]> {
  const searched = Array.from(recipe.flags.join('\0').matchAll(INCLUDE_FLAG), (flag) =>
    resolve(folder, flag[1]!),
  );
  const files = new Set(recipe.sources.map((source) => resolve(folder, source)));
  for (const file of files) {
    for (const [, name = ''] of (await readFile(file, 'latin1')).matchAll(INCLUDE_LINE)) {
      const found = [dirname(file), ...searched]
        .map((place) => resolve(place, name))
        .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
      if (found) files.add(found);
    }
  }
  return [...files];
}
