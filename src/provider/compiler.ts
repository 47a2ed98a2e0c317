import { NodebenchError } from '../base/errors.js';
import { runsHere } from '../cluster/binaries/binary.js';
import type { Host } from '../host/host.js';
import { staticArchitecture } from '../workload/binary.js';
import { defaultCompiler, localCompiler, type Compiler } from '../workload/compile.js';
import { hostCompiler } from './host-compiler.js';

export interface CompilerChoice {
  /** Completes "Programs are built ...". */
  description: string;
  compiler: Compiler;
}

/** Finds what will build programs for the host. Changes nothing, and throws if there is no compiler. */
export async function chooseCompiler(
  host: Pick<Host, 'name' | 'run'>,
  architecture: string,
  named?: string,
): Promise<CompilerChoice> {
  return (
    (await compilerHere(architecture, named)) ?? {
      description: `on ${host.name} with cc`,
      compiler: await hostCompiler(host, architecture),
    }
  );
}

/** The job's `compiler`, or else this machine's own. Undefined when that is missing, or would not suit the node. */
export async function compilerHere(
  architecture: string,
  named?: string,
): Promise<CompilerChoice | undefined> {
  if (named === undefined)
    return runsHere(architecture) ? thisMachinesCompiler().catch(() => undefined) : undefined;
  const choice = await thisMachinesCompiler(named);
  return { ...choice, compiler: checkedFor(architecture, named, choice.compiler) };
}

export async function thisMachinesCompiler(command = defaultCompiler()): Promise<CompilerChoice> {
  return {
    description: `on this machine with ${command}`,
    compiler: await localCompiler(command),
  };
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
