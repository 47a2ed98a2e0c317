import { basename } from 'node:path';
import { NodebenchError } from '../base/errors.js';
import { podsOf, type Experiment } from '../experiment/experiment.js';
import type { ImageRecipe } from '../experiment/image-recipe.js';
import { containersOf } from '../experiment/pod-resources.js';
import { isStatic, programImage, runnableCopy } from './binary.js';
import { commandLine } from './command-line.js';
import { buildProgram, PROBE, type Compiler } from './compile.js';
import { unpackedCopy } from './data-folder.js';
import { readImageArchive } from './image/archive.js';
import { buildLayer } from './image/layer.js';
import { throughLinks } from './image/links.js';
import { layOutImage, writeImage, type Image, type ImageContent, type RuntimeConfig } from './image/oci.js';
import { pullImage } from './image/registry.js';

export const PROBE_FOLDER = '/.nodebench';
const DEFAULT_PATH = 'PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

export interface BuildContext {
  architecture: string;
  compiler: Compiler;
  signal: AbortSignal;
  onProgress: (message: string) => void;
}

/** An image made ready for pods. */
export interface PodImage {
  reference: string;
  /** For the node to load. It holds the probe. */
  archive?: Image['archive'];
  config: RuntimeConfig;
  /** Of its own content, so that it does not change with the probe. */
  digest: string;
  /** The ConfigMaps of the `join` program and of the pieces of a program that is not in the image. */
  upload?: { joiner: string; pieces: string[]; ownConfig: RuntimeConfig };
}

/** By the names that the plan's pod specs use. */
export type PodImages = Record<string, PodImage>;

/** One at a time, since builds and pulls fill the machine. */
export async function prepareImages(
  experiment: Experiment,
  prepare: (recipe: ImageRecipe, name: string) => Promise<PodImage>,
): Promise<PodImages> {
  const images: PodImages = {};
  for (const [name, recipe] of Object.entries(experiment.images)) images[name] = await prepare(recipe, name);
  for (const pod of experiment.variants.flatMap(({ name }) => podsOf(experiment, name))) {
    const probed = containersOf(pod.spec).filter(({ name }) => Object.hasOwn(pod.probed, name));
    if (probed.every((container) => commandLine(container, images[container.image!]!).length > 0)) continue;
    throw new NodebenchError(
      'input',
      `Workload ${pod.name} has no command, and its image has no entry point.`,
      {
        hint: 'Add `command: [program, ...]` to it.',
      },
    );
  }
  return images;
}

/** The probe is a layer of the image, since the kubelet takes 0.3 s longer to start a pod that has any volume. */
export async function prepareImage(recipe: ImageRecipe, context: BuildContext): Promise<PodImage> {
  const { content, digest } = await assemble(recipe, context);
  const probe = await buildProgram(PROBE, context.compiler);
  const layers = [...content.layers, await buildLayer({ [`${PROBE_FOLDER}/probe`]: probe.path })];
  const image = await writeImage(recipe.name, context.architecture, { ...content, layers });
  return { ...image, config: content.config, digest };
}

/** For a `build` or `binary` that runs without its image: the program's file on this machine. */
export async function prepareProgram(
  recipe: ImageRecipe,
  context: BuildContext,
): Promise<Pick<PodImage, 'config' | 'digest'> & { path: string }> {
  const { content, digest } = await assemble(recipe, context);
  return { path: await programPath(recipe, context), config: content.config, digest };
}

async function assemble(
  recipe: ImageRecipe,
  context: BuildContext,
): Promise<{ content: ImageContent; digest: string }> {
  const { config, layers } = await baseContent(recipe, context);
  const added = { ...recipe.files };
  for (const [path, folder] of Object.entries(recipe.dataFolders)) added[path] = await unpackedCopy(folder);
  const own = Object.keys(added).length > 0 ? [await buildLayer(await throughLinks(layers, added))] : [];
  const content = { config, layers: [...layers, ...own] };
  return { content, digest: layOutImage(recipe.name, context.architecture, content).digest };
}

/** An image that holds one program, as its entry point. */
export async function programContent(name: string, path: string): Promise<ImageContent> {
  return { config: { Entrypoint: [`/${name}`] }, layers: [await buildLayer({ [`/${name}`]: path })] };
}

async function baseContent(recipe: ImageRecipe, context: BuildContext): Promise<ImageContent> {
  const { source } = recipe;
  if (source.kind === 'image') return pullImage(source.reference, context);
  if (source.kind === 'archive') return readImageArchive(source.path, context.architecture);
  if (source.kind === 'binary') return programImage(source.path, context.architecture);
  if (source.kind === 'rootfs')
    return { config: { Env: [DEFAULT_PATH] }, layers: [await buildLayer({ '/': source.path })] };
  const path = await programPath(recipe, context);
  return programContent(basename(path), path);
}

async function programPath(
  { name, source }: ImageRecipe,
  { compiler, architecture }: BuildContext,
): Promise<string> {
  // One with libraries may find them by its own place.
  if (source.kind === 'binary')
    return (await isStatic(source.path)) ? runnableCopy(source.path, architecture) : source.path;
  if (source.kind === 'build') return (await buildProgram({ name, ...source }, compiler)).path;
  throw new NodebenchError('input', `Workload ${name} is not a single program.`);
}
