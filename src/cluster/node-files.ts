import { digestOfFile } from '../base/digest.js';
import { packagePath } from '../base/package.js';
import type { Host, LocalFile } from '../host/host.js';
import { buildProgram, smallProgram, type Compiler } from '../workload/compile.js';
import { writeImage, type Image } from '../workload/image/oci.js';
import { programContent } from '../workload/prepare.js';

const SOURCE_FOLDER = 'src/cluster/node';
const PROGRAMS = ['init', 'relay', 'freezer'];
const SCRIPTS = ['outside.sh', 'inside.sh', 'commands.sh', 'cgroups.sh'];

/** The scripts and small programs that run the node, by the name that each has in it. */
export async function ownNodeFiles(compiler: Compiler): Promise<Record<string, LocalFile>> {
  const files = Object.fromEntries(
    await Promise.all(PROGRAMS.map(async (name) => [name, await build(name, compiler)] as const)),
  );
  for (const script of SCRIPTS) {
    const path = packagePath(`${SOURCE_FOLDER}/${script}`);
    files[script] = { path, digest: await digestOfFile(path) };
  }
  return files;
}

/** A program that only waits, for sandboxes and idle pods. */
export async function pauseImage(architecture: string, compiler: Compiler): Promise<Image> {
  return writeImage(
    'pause',
    architecture,
    await programContent('pause', (await build('pause', compiler)).path),
  );
}

/** Resolves with each file's path on the host. */
export async function provideFiles(
  host: Host,
  files: Readonly<Record<string, LocalFile>>,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  const paths: Record<string, string> = {};
  for (const [name, file] of Object.entries(files)) paths[name] = await host.provide(file, signal);
  return paths;
}

function build(name: string, compiler: Compiler): Promise<LocalFile> {
  return buildProgram(smallProgram(name, SOURCE_FOLDER, [`${name}.c`]), compiler);
}
