import { NodebenchError } from '../base/errors.js';
import { runsHere } from '../cluster/binaries/binary.js';
import { staticArchitecture } from '../workload/binary.js';
import { localCompiler, type Compiler } from '../workload/compile.js';

export interface CompilerChoice {
  place: 'here' | 'target';
  /** Completes "Programs are built ...". */
  description: string;
  compiler: Compiler;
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

export async function thisMachinesCompiler(command = process.env.CC || 'cc'): Promise<CompilerChoice> {
  return {
    place: 'here',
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
