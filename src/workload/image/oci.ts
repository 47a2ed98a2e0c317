import { basename, join } from 'node:path';
import { cachedFolder } from '../../base/cache.js';
import { digestOf } from '../../base/digest.js';
import type { LocalFile } from '../../host/host.js';
import type { Layer } from './layer.js';
import { writeTar, type TarMember } from './tar.js';

/** The `config` part of an OCI image configuration. */
export interface RuntimeConfig {
  Entrypoint?: string[] | null;
  Cmd?: string[] | null;
  Env?: string[] | null;
  WorkingDir?: string;
  User?: string;
}

export interface ImageContent {
  config: RuntimeConfig;
  layers: Layer[];
}

export interface Image {
  reference: string;
  /** An OCI layout in a tar, which `ctr images import` loads. Its digest is that of its index, which covers the rest. */
  archive: LocalFile;
}

/** Names the images made here. No such host exists. */
export const OWN_REGISTRY = 'nodebench.local';

const MANIFEST_TYPE = 'application/vnd.oci.image.manifest.v1+json';

/** The same content gives the same bytes and the same reference. */
export async function writeImage(name: string, architecture: string, content: ImageContent): Promise<Image> {
  const { reference, digest, members } = layOutImage(name, architecture, content);
  const folder = await cachedFolder(`images/${basename(reference).replace(':', '-')}`, (staging) =>
    writeTar(join(staging, 'image.tar'), members),
  );
  return { reference, archive: { path: join(folder, 'image.tar'), digest } };
}

/** What `writeImage` would write. */
export function layOutImage(
  name: string,
  architecture: string,
  { config, layers }: ImageContent,
): { reference: string; digest: string; members: TarMember[] } {
  const rootfs = { type: 'layers', diff_ids: layers.map(({ diffId }) => diffId) };
  const configBlob = jsonBlob('application/vnd.oci.image.config.v1+json', {
    architecture,
    os: 'linux',
    config,
    rootfs,
  });
  const manifest = jsonBlob(MANIFEST_TYPE, {
    schemaVersion: 2,
    mediaType: MANIFEST_TYPE,
    config: configBlob.descriptor,
    layers: layers.map(({ mediaType, digest, size }) => ({ mediaType, digest, size })),
  });
  const repository = name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/-$/, '');
  const tag = manifest.descriptor.digest.slice(-24);
  const reference = `${OWN_REGISTRY}/${repository}:${tag}`;
  const index = {
    schemaVersion: 2,
    manifests: [{ ...manifest.descriptor, annotations: { 'io.containerd.image.name': reference } }],
  };
  const members = [
    jsonMember('oci-layout', { imageLayoutVersion: '1.0.0' }),
    jsonMember('index.json', index),
    manifest.member,
    configBlob.member,
    ...layers.map(({ digest, size, path }) => ({
      header: { name: blobPath(digest), size },
      body: { path },
    })),
  ];
  return { reference, digest: digestOf(JSON.stringify(index)), members };
}

function jsonBlob(
  mediaType: string,
  value: unknown,
): { descriptor: { mediaType: string; digest: string; size: number }; member: TarMember } {
  const digest = digestOf(JSON.stringify(value));
  const member = jsonMember(blobPath(digest), value);
  return { descriptor: { mediaType, digest, size: member.header.size }, member };
}

function jsonMember(name: string, value: unknown): TarMember {
  const body = Buffer.from(JSON.stringify(value));
  return { header: { name, size: body.length }, body };
}

function blobPath(digest: string): string {
  return `blobs/${digest.replace(':', '/')}`;
}
