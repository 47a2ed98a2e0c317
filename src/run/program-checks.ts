import { readFile } from 'node:fs/promises';
import { messageOf } from '../base/errors.js';
import type { Warning } from '../base/warning.js';
import { checkProgram } from '../cluster/binaries/inspect.js';
import { findMissingTools } from '../cluster/preflight.js';
import { localHost } from '../host/local.js';
import type { Plan } from '../plan/plan.js';
import { defaultCompiler } from '../workload/compile.js';

// Go keeps its package paths even in a stripped program.
const KUBELET_PACKAGE = 'k8s.io/kubernetes/cmd/kubelet/app';
/** The others can also build on their target. */
const BUILD_HERE = ['local', 'process'];

/** Looks at the programs that a job names, without running any: planning someone's job must be harmless. */
export async function checkPrograms({ job, experiment, provider }: Plan): Promise<Warning[]> {
  for (const [index, { node, machine }] of experiment.variants.entries()) {
    const kubeletBinary = node.kubelet.binary;
    if (!kubeletBinary) continue;
    await requireKubelet(kubeletBinary, machine.architecture).catch((error: unknown) => {
      throw job.file.errorAt(
        ['variants', index, 'kubeletBinary'],
        `${kubeletBinary} ${messageOf(error)}.`,
        `Name a kubelet built for linux/${machine.architecture}.`,
      );
    });
  }
  const compiler = job.spec.compiler ?? (BUILD_HERE.includes(provider.name) ? defaultCompiler() : undefined);
  if (!compiler) return [];
  return (await findMissingTools(localHost, compiler.trim().split(/\s+/, 1))).map((missing) => ({
    code: 'no-compiler',
    message: `A run needs a C compiler, and there is no ${missing}. Install gcc, or name one with CC or \`compiler\` in the job.`,
  }));
}

async function requireKubelet(path: string, architecture: string): Promise<void> {
  if (architecture === 'amd64' || architecture === 'arm64') await checkProgram(path, architecture);
  const content = await readFile(path);
  const isWrapperScript = content.toString('latin1', 0, 2) === '#!';
  if (!isWrapperScript && !content.includes(KUBELET_PACKAGE)) throw new Error('is not a kubelet');
}
