import { basename } from 'node:path';
import { digestOf } from '../base/digest.js';
import { NodebenchError } from '../base/errors.js';
import { mapValues } from '../base/record.js';
import { runnableCopy } from './binary.js';
import { buildProgram, PROBE, type Compiler } from './compile.js';
import { unpackedCopy } from './data-folder.js';
import { readImageArchive } from './image/archive.js';
import { buildLayer } from './image/layer.js';
import { throughLinks } from './image/links.js';
import { layOutImage, writeImage, type Image, type ImageContent } from './image/oci.js';
import { pullImage } from './image/registry.js';
import type { Workload } from './load.js';
import { fillIn } from './params.js';

export const PROBE_FOLDER = '/.nodebench';
const DEFAULT_PATH = 'PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

export interface BuildContext {
  architecture: string;
  compiler: Compiler;
  signal: AbortSignal;
  onProgress: (message: string) => void;
}

/** A workload made ready to start. */
export interface Runnable {
  /** Absent for a plain process. One with an archive holds the probe. */
  image?: { reference: string; archive?: Image['archive'] };
  command: string[];
  env: Record<string, string>;
  /** Equal digests mean the same program, data and arguments. */
  digest: string;
}

/** The probe is a layer of the image, since the kubelet takes 0.3 s longer to start a pod that has any volume. */
export async function prepareImage(workload: Workload, context: BuildContext): Promise<Runnable> {
  const { content, ...runnable } = await assemble(workload, context);
  const probe = await buildProgram(PROBE, context.compiler);
  const layers = [...content.layers, await buildLayer({ [`${PROBE_FOLDER}/probe`]: probe.path })];
  const image = await writeImage(workload.definition.name, context.architecture, { ...content, layers });
  return { image, ...runnable };
}

/** The workload alone, so that its digest does not change with the probe. */
async function assemble(
  workload: Workload,
  context: BuildContext,
): Promise<Runnable & { content: ImageContent }> {
  const base = await baseContent(workload, context);
  const folders = await dataFolders(workload);
  const pathOf = (param: string): string => `/data/${param}`;
  const added = {
    ...workload.files,
    ...Object.fromEntries(Object.entries(folders).map(([param, folder]) => [pathOf(param), folder])),
  };
  const layers = [...base.layers];
  if (Object.keys(added).length > 0) layers.push(await buildLayer(await throughLinks(base.layers, added)));
  const content = { config: base.config, layers };
  // Kubernetes' own rule: a command replaces the entry point and its default arguments; args replace only those.
  const { Entrypoint, Cmd } = base.config;
  const words = [
    ...(commandOf(workload, Entrypoint?.[0]) ?? Entrypoint ?? []),
    ...(workload.args ?? (workload.command ? [] : (Cmd ?? []))),
  ];
  if (words.length === 0) {
    throw new NodebenchError(
      'input',
      `Workload ${workload.name} has no command, and its image has no entry point.`,
      {
        hint: 'Add `command: [program, ...]` to it.',
      },
    );
  }
  const invocation = fillInvocation(
    workload,
    words,
    mapValues(folders, (_, param) => pathOf(param)),
  );
  const { digest } = layOutImage(workload.definition.name, context.architecture, content);
  return { content, ...invocation, digest: digestOf(JSON.stringify([digest, invocation])) };
}

/** For workloads with a `build` or `binary`, run straight from this machine's files. */
export async function prepareProcess(workload: Workload, context: BuildContext): Promise<Runnable> {
  const path = await programPath(workload, context);
  const words = [...(commandOf(workload, path) ?? [path]), ...(workload.args ?? [])];
  if (words[0] !== path) {
    throw new NodebenchError('input', `Workload ${workload.name} needs a container for its command.`, {
      hint: 'Use a provider with Kubernetes, or give the program args alone.',
    });
  }
  return {
    ...fillInvocation(workload, words, await dataFolders(workload)),
    digest: (await assemble(workload, context)).digest,
  };
}

/** An image that holds one program, as its entry point. */
export async function programContent(name: string, path: string): Promise<ImageContent> {
  return { config: { Entrypoint: [`/${name}`] }, layers: [await buildLayer({ [`/${name}`]: path })] };
}

/** A single program's command may name it in any way, such as by its path on the user's machine. */
function commandOf({ command, source }: Workload, programAt = ''): string[] | undefined {
  const isSingle = source.kind === 'build' || source.kind === 'binary';
  if (!command || !isSingle || basename(command[0]!) !== basename(programAt)) return command;
  return [programAt, ...command.slice(1)];
}

async function baseContent(workload: Workload, context: BuildContext): Promise<ImageContent> {
  const { source } = workload;
  if (source.kind === 'image') return pullImage(source.reference, context);
  if (source.kind === 'archive') return readImageArchive(source.path, context.architecture);
  if (source.kind === 'rootfs')
    return { config: { Env: [DEFAULT_PATH] }, layers: [await buildLayer({ '/': source.path })] };
  // It keeps its file name, which tells a multi-call program such as BusyBox what to do.
  const path = await programPath(workload, context);
  return programContent(basename(path), path);
}

async function programPath(
  { name, definition, source }: Workload,
  { compiler, architecture }: BuildContext,
): Promise<string> {
  if (source.kind === 'binary') return runnableCopy(source.path, architecture);
  if (source.kind === 'build')
    return (await buildProgram({ name: definition.name, ...source }, compiler)).path;
  throw new NodebenchError('input', `Workload ${name} is not a single program.`);
}

async function dataFolders({ definition, params }: Workload): Promise<Record<string, string>> {
  const folders: Record<string, string> = {};
  for (const [name, value] of Object.entries(params)) {
    if (definition.params[name]?.type === 'folder' && value) folders[name] = await unpackedCopy(value);
  }
  return folders;
}

function fillInvocation(
  { params, env }: Workload,
  words: readonly string[],
  folderPaths: Record<string, string>,
): Pick<Runnable, 'command' | 'env'> {
  const fill = (template: string): string => fillIn(template, { ...params, ...folderPaths });
  return { command: words.map(fill), env: mapValues(env, fill) };
}
