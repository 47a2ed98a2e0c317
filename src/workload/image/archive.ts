import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { z } from 'zod';
import { cachedFolder } from '../../base/cache.js';
import { NodebenchError } from '../../base/errors.js';
import { unpackArchive, type Member } from './archive-members.js';
import { hexOf, readUnzipped } from './blob.js';
import type { Layer } from './layer.js';
import {
  assembleImage,
  fitting,
  followManifest,
  layoutIndexSchema,
  notAnImage,
  readDocument,
  type ImageSource,
} from './manifest.js';
import type { ImageContent } from './oci.js';

const savedImagesSchema = z.array(z.object({ Config: z.string(), Layers: z.array(z.string()) }));

type Members = ReadonlyMap<string, Member>;

/** Reads what `docker save` writes, or an OCI layout in a tar; either may be gzipped. */
export async function readImageArchive(path: string, architecture: string): Promise<ImageContent> {
  const members = await unpackArchive(path);
  const files = new Map([...members.values()].map((member) => [member.digest, member.path]));
  const find = async (digest: string): Promise<string> => {
    const file = files.get(digest);
    if (file) return file;
    if (members.has(`blobs/sha256/${hexOf(digest)}`)) throw damaged(path, digest);
    // Docker lists every platform of an image, but saves only those that it has pulled.
    throw notAnImage(
      path,
      `it lacks ${digest}`,
      `Pull it with --platform linux/${architecture} and save it again.`,
    );
  };
  const source: ImageSource = {
    name: path,
    architecture,
    manifest: find,
    blob: ({ digest }) => find(digest),
  };
  const index = members.get('index.json');
  // Docker 25 leaves the index empty for an image without a tag.
  const entries = index && (await readDocument(path, index.path, layoutIndexSchema)).manifests;
  if (entries?.length) return followManifest(source, theOnly(path, fitting(source, entries)).digest);
  return readDockerLayout(source, members);
}

async function readDockerLayout(source: ImageSource, members: Members): Promise<ImageContent> {
  const member = (name: string): Member => {
    const found = members.get(posix.normalize(name));
    if (!found) throw notAnImage(source.name, `it lacks ${name}`);
    return found;
  };
  const images = await readDocument(source.name, member('manifest.json').path, savedImagesSchema);
  const { Config, Layers } = theOnly(source.name, images);
  // This layout has no digests but the one in the configuration's name, and those of the unpacked layers in that.
  const namedHex = /[0-9a-f]{64}/.exec(posix.basename(Config))?.[0];
  if (namedHex && namedHex !== hexOf(member(Config).digest)) throw damaged(source.name, Config);
  const image = await assembleImage(source, member(Config), Layers.map(member));
  for (const layer of image.layers) await checkDiffId(source.name, layer);
  return image;
}

async function checkDiffId(name: string, { path, mediaType, digest, diffId }: Layer): Promise<void> {
  // Node 20 cannot unpack zstd. The runtime checks those layers as it loads them.
  if (digest === diffId || mediaType.endsWith('+zstd')) return;
  // The empty entry remembers that this pair has passed.
  await cachedFolder(`checked/${hexOf(digest)}-${hexOf(diffId)}`, async () => {
    const hash = createHash('sha256');
    await readUnzipped(path, async (bytes) => {
      for await (const chunk of bytes) hash.update(chunk);
    }).catch(() => Promise.reject(damaged(name, diffId)));
    if (hash.digest('hex') !== hexOf(diffId)) throw damaged(name, diffId);
  });
}

function theOnly<Entry>(name: string, images: readonly Entry[]): Entry {
  if (images.length === 1) return images[0]!;
  throw new NodebenchError('input', `${name} holds ${images.length} images.`, {
    hint: 'Save just the one to run, naming its tag.',
  });
}

function damaged(name: string, part: string): NodebenchError {
  return new NodebenchError('input', `${name} is damaged: ${part} does not match its digest.`, {
    hint: 'Save or copy it again.',
  });
}
