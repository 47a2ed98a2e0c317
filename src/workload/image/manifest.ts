import { readFile, stat } from 'node:fs/promises';
import { z } from 'zod';
import { NodebenchError } from '../../base/errors.js';
import { compressionOf } from './blob.js';
import type { Layer } from './layer.js';
import type { ImageContent } from './oci.js';

/** Registries refuse larger manifests too. */
export const MAX_DOCUMENT_BYTES = 4 * 2 ** 20;

const digestSchema = z.string().regex(/^sha256:[0-9a-f]{64}$/);
const platformSchema = z.object({ os: z.string(), architecture: z.string(), variant: z.string().optional() });
const descriptorSchema = z.object({
  digest: digestSchema,
  size: z.int().min(0),
  platform: platformSchema.optional(),
});
const indexSchema = z.object({ manifests: z.array(descriptorSchema) });
const manifestSchema = z.object({ config: descriptorSchema, layers: z.array(descriptorSchema) });

const words = z.array(z.string()).nullish();
const configSchema = platformSchema.extend({
  config: z.looseObject({ Entrypoint: words, Cmd: words, Env: words }).nullish(),
  rootfs: z.object({ diff_ids: z.array(digestSchema) }),
});

export type Descriptor = z.infer<typeof descriptorSchema>;
type Platform = z.infer<typeof platformSchema>;

/** Where an image's parts come from. Each method gives a local file whose digest has been checked. */
export interface ImageSource {
  /** For messages. */
  name: string;
  architecture: string;
  manifest(digest: string): Promise<string>;
  blob(descriptor: Descriptor): Promise<string>;
}

/** Follows indexes, Docker's or OCI's, down to the image for the source's architecture. */
export async function followManifest(source: ImageSource, digest: string): Promise<ImageContent> {
  const document = await readDocument(
    source.name,
    await source.manifest(digest),
    z.union([indexSchema, manifestSchema]),
  );
  if ('manifests' in document) return followManifest(source, fitting(source, document.manifests)[0]!.digest);
  return assembleImage(source, document.config, document.layers);
}

/** The distinct entries of an index that could run on the node. There is at least one. */
export function fitting(source: ImageSource, entries: readonly Descriptor[]): Descriptor[] {
  const fit = entries.filter(({ platform }) => !platform || fits(source, platform));
  if (fit.length === 0) {
    throw wrongPlatform(
      source,
      entries.map(({ platform }) => platform!),
    );
  }
  // A variant such as amd64/v3 needs a newer CPU than the node may have.
  const plain = fit.filter(({ platform }) => [undefined, 'v1', 'v8'].includes(platform?.variant));
  return [...new Map((plain.length > 0 ? plain : fit).map((entry) => [entry.digest, entry])).values()];
}

export async function assembleImage(
  source: ImageSource,
  configBlob: Descriptor,
  layerBlobs: readonly Descriptor[],
): Promise<ImageContent> {
  const image = await readDocument(source.name, await source.blob(configBlob), configSchema);
  if (!fits(source, image)) throw wrongPlatform(source, [image]);
  const diffIds = image.rootfs.diff_ids;
  if (diffIds.length !== layerBlobs.length) throw notAnImage(source.name, 'its lists of layers disagree');
  const layers: Layer[] = [];
  for (const [index, blob] of layerBlobs.entries()) {
    const path = await source.blob(blob);
    const compression = await compressionOf(path);
    layers.push({
      path,
      mediaType: `application/vnd.oci.image.layer.v1.tar${compression ? `+${compression}` : ''}`,
      digest: blob.digest,
      size: (await stat(path)).size,
      diffId: diffIds[index]!,
    });
  }
  return { config: image.config ?? {}, layers };
}

export async function readDocument<Schema extends z.ZodType>(
  name: string,
  path: string,
  schema: Schema,
): Promise<z.output<Schema>> {
  if ((await stat(path)).size > MAX_DOCUMENT_BYTES) throw notAnImage(name, 'its description is over 4 MiB');
  try {
    return schema.parse(JSON.parse(await readFile(path, 'utf8')));
  } catch {
    throw notAnImage(name, "its description is in neither OCI's format nor Docker's schema 2");
  }
}

export const layoutIndexSchema = z.object({ manifests: z.array(descriptorSchema).nullable() });

export function notAnImage(name: string, reason: string, hint?: string): NodebenchError {
  return new NodebenchError('input', `${name} is not a usable image: ${reason}.`, { hint });
}

function fits(source: ImageSource, { os, architecture }: Platform): boolean {
  return os === 'linux' && architecture === source.architecture;
}

function wrongPlatform({ name, architecture }: ImageSource, platforms: readonly Platform[]): NodebenchError {
  // Build attestations are listed as images for unknown/unknown.
  const offered = platforms.filter(({ os }) => os !== 'unknown').map((it) => `${it.os}/${it.architecture}`);
  if (offered.length === 0) return notAnImage(name, 'its index lists no image');
  return new NodebenchError(
    'input',
    `${name} is built for ${[...new Set(offered)].join(', ')}, but the node is linux/${architecture}.`,
    { hint: `Build or pull it with --platform linux/${architecture}.` },
  );
}
