import { chmod, copyFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { cachedFolder } from '../base/cache.js';
import { digestOfFile } from '../base/digest.js';
import { NodebenchError } from '../base/errors.js';
import { readBytes, readElf, type Elf } from './elf.js';
import { buildLayer } from './image/layer.js';
import type { ImageContent } from './image/oci.js';
import { LIBRARY_FOLDER, programRoot } from './program-root.js';
import { sharedLibraries } from './shared-libraries.js';

/** The architecture of a Linux program. Refuses any other file, and one that lacks a library. Nothing is run. */
export async function programArchitecture(path: string): Promise<string> {
  const program = await readProgram(path);
  if (program.isDynamic) await sharedLibraries(program);
  return program.architecture;
}

export async function isStatic(path: string): Promise<boolean> {
  return !(await readProgram(path)).isDynamic;
}

/**
 * An image whose entry point is the program, with its libraries if it has any.
 * It keeps its file name, which tells a multi-call program such as BusyBox what to do.
 */
export async function programImage(path: string, architecture: string): Promise<ImageContent> {
  const program = await readProgram(path);
  const entry = `/${basename(path)}`;
  if (!program.isDynamic) {
    const layer = await buildLayer({ [entry]: await runnableCopy(path, architecture) });
    return { config: { Entrypoint: [entry] }, layers: [layer] };
  }
  requireArchitecture(path, program.architecture, architecture);
  return {
    config: { Entrypoint: [entry], Env: [`LD_LIBRARY_PATH=${LIBRARY_FOLDER}`] },
    layers: [await buildLayer({ '/': await programRoot(program) })],
  };
}

/** The architecture of a static Linux program. Refuses any other file, which an empty container could not start. */
export async function staticArchitecture(path: string): Promise<string> {
  const { isDynamic, architecture } = await readProgram(path);
  if (!isDynamic) return architecture;
  throw new NodebenchError(
    'input',
    `${path} is linked dynamically, and its container would have no libraries.`,
    {
      hint: 'Link it with -static (Go: CGO_ENABLED=0), or use image, archive or rootfs.',
    },
  );
}

/** A cached copy of a static program, so that a rebuild during the run changes nothing. Downloads often lack the execute bit. */
export async function runnableCopy(path: string, architecture: string): Promise<string> {
  requireArchitecture(path, await staticArchitecture(path), architecture);
  const name = basename(path);
  const folder = await cachedFolder(
    `programs/${(await digestOfFile(path)).slice(-32)}/${name}`,
    async (staging) => {
      await copyFile(path, join(staging, name));
      await chmod(join(staging, name), 0o755);
    },
  );
  return join(folder, name);
}

async function readProgram(path: string): Promise<Elf> {
  const elf = await readElf(path);
  if (elf?.hasEntryPoint) return elf;
  const [problem, hint] =
    (await readBytes(path, 0, 2)).toString() === '#!'
      ? [
          'is a script, not a compiled program',
          'Use an image that has its interpreter, and add the script under files.',
        ]
      : ['is not a 64-bit Linux program', 'Build it for Linux.'];
  throw new NodebenchError('input', `${path} ${problem}.`, { hint });
}

function requireArchitecture(path: string, builtFor: string, architecture: string): void {
  if (builtFor === architecture) return;
  throw new NodebenchError('input', `${path} is built for ${builtFor}, but the node is ${architecture}.`, {
    hint: `Build it for linux/${architecture}.`,
  });
}
