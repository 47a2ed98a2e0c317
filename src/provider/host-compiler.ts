import { readFile, writeFile } from 'node:fs/promises';
import { isAbsolute, relative } from 'node:path';
import { packTar } from 'modern-tar';
import { NodebenchError } from '../base/errors.js';
import type { Host } from '../host/host.js';
import {
  compileError,
  compilerArguments,
  sourceFiles,
  type Compiler,
  type CProgram,
} from '../workload/compile.js';

// Arguments: FOLDER OUTPUT COMMAND... Reads the sources as a tar, and prints the program in base64.
const BUILD_SCRIPT = `
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP TERM PIPE
tar -xmf - -C "$scratch"
mkdir -p "$scratch$1"
cd "$scratch$1"
output=$2
shift 2
"$@" >&2
base64 <"$output"`;
const OUTPUT = 'nodebench-output';

/** Builds with the host's `cc`, and brings each program back. */
export async function hostCompiler(
  host: Pick<Host, 'name' | 'run'>,
  architecture: string,
): Promise<Compiler> {
  const version = await host.run(['cc', '--version']);
  if (version.exitCode !== 0) {
    const message = `Programs for linux/${architecture} need a C compiler, and neither this machine nor ${host.name} has one for it.`;
    throw new NodebenchError('run', message, {
      hint: `Install gcc and the static C library on ${host.name}, or name a cross-compiler with \`compiler\` in the job.`,
    });
  }
  return {
    identity: `cc on a ${architecture} host ${version.stdout}`,
    async compile(program, outputPath) {
      const command = ['cc', ...compilerArguments(withRelativePaths(program), OUTPUT)];
      const { exitCode, stdout, stderr } = await host.run(
        ['sh', '-ec', BUILD_SCRIPT, 'sh', program.folder, OUTPUT, ...command],
        { input: await packSources(program) },
      );
      if (exitCode !== 0) throw compileError(program, stderr);
      await writeFile(outputPath, Buffer.from(stdout, 'base64'), { mode: 0o755 });
    },
  };
}

// Under their whole paths, so that includes such as ../common still resolve.
async function packSources(program: CProgram): Promise<Uint8Array> {
  const entries = (await sourceFiles(program)).map(async (path) => {
    const body = await readFile(path);
    return { header: { name: path.slice(1), size: body.length }, body };
  });
  return packTar(await Promise.all(entries));
}

function withRelativePaths({ name, folder, recipe }: CProgram): CProgram {
  const nearby = (path: string): string => (isAbsolute(path) ? relative(folder, path) || '.' : path);
  const flags = recipe.flags.map((flag, index) => {
    if (recipe.flags[index - 1] === '-I') return nearby(flag);
    return flag.startsWith('-I') ? `-I${nearby(flag.slice(2))}` : flag;
  });
  return { name, folder, recipe: { ...recipe, flags, sources: recipe.sources.map(nearby) } };
}
