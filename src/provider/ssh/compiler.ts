import { readFile, writeFile } from 'node:fs/promises';
import { isAbsolute, relative } from 'node:path';
import { packTar } from 'modern-tar';
import { NodebenchError } from '../../base/errors.js';
import type { Host } from '../../host/host.js';
import { staticArchitecture } from '../../workload/binary.js';
import {
  compileError,
  compilerArguments,
  localCompiler,
  sourceFiles,
  type Compiler,
  type CProgram,
} from '../../workload/compile.js';

export interface CompilerChoice {
  /** `named`: the job's `compiler`, run here. `local`: this machine's own. `target`: the host's `cc`. */
  place: 'named' | 'local' | 'target';
  /** Completes "Programs are built ...". */
  description: string;
  compiler: Compiler;
}

const OWN_ARCHITECTURE = process.arch === 'x64' ? 'amd64' : process.arch;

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

/** Finds what will build programs for the host. Changes nothing, and throws if there is no compiler. */
export async function chooseCompiler(
  host: Pick<Host, 'name' | 'run'>,
  architecture: string,
  named?: string,
): Promise<CompilerChoice> {
  if (named !== undefined) {
    const compiler = checkedFor(architecture, named, await localCompiler(named));
    return { place: 'named', description: `on this machine with ${named}`, compiler };
  }
  if (process.platform === 'linux' && architecture === OWN_ARCHITECTURE) {
    const compiler = await localCompiler().catch(() => undefined);
    if (compiler) return { place: 'local', description: 'on this machine', compiler };
  }
  return {
    place: 'target',
    description: `on ${host.name}`,
    compiler: await hostCompiler(host, architecture),
  };
}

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

function checkedFor(architecture: string, command: string, compiler: Compiler): Compiler {
  return {
    // Apart from unchecked builds, which a cache hit would let through.
    identity: `${compiler.identity} for ${architecture}`,
    async compile(program, outputPath) {
      await compiler.compile(program, outputPath);
      const builtFor = await staticArchitecture(outputPath);
      if (builtFor === architecture) return;
      throw new NodebenchError(
        'input',
        `${command} builds for ${builtFor}, but the node is ${architecture}.`,
        {
          hint: `Name a compiler for linux/${architecture}, or remove \`compiler\` to build on the host.`,
        },
      );
    },
  };
}
