import { execFile, spawnSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { packTar, unpackTar } from 'modern-tar';
import { onTestFinished, vi } from 'vitest';
import { digestOf } from '../../src/base/digest.js';
import { folderWith } from './folder.js';

export const run = promisify(execFile);
export const skopeo = (...args) => run('skopeo', ['--insecure-policy', ...args]);

/** The program's path. Skips the calling test without it. */
export function needProgram(context, name, debianPackage = name) {
  const path = spawnSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).stdout.trim();
  if (!path) context.skip(`install Debian's ${debianPackage}`);
  return path;
}

/** An empty cache and no registry logins, until the test ends. Returns the folder of the Docker configuration. */
export async function freshCache() {
  const folder = folderWith();
  vi.stubEnv('NODEBENCH_CACHE', join(folder, 'cache'));
  vi.stubEnv('DOCKER_CONFIG', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  return folder;
}

/** A value is a file's content, or `{ link }`. */
export async function tarOf(files) {
  const entries = Object.entries(files).map(([name, value]) =>
    typeof value.link === 'string'
      ? { header: { name, size: 0, type: 'symlink' as const, linkname: value.link } }
      : { header: { name, size: Buffer.byteLength(value), mtime: new Date(0) }, body: Buffer.from(value) },
  );
  return Buffer.from(await packTar(entries));
}

export async function saved(bytes) {
  return join(folderWith({ 'image.tar': bytes }), 'image.tar');
}

export async function entriesOf(tarPath) {
  return unpackTar(await readFile(tarPath));
}

export const blobName = (digest) => `blobs/${digest.replace(':', '/')}`;

/** The files of an OCI layout whose one tag lists an image for each platform. Each one's entry point names it. */
export async function ociLayout(platforms = ['linux/amd64']) {
  const files: Record<string, string | Buffer> = { 'oci-layout': '{"imageLayoutVersion":"1.0.0"}' };
  const add = (type, content) => {
    const bytes = Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify(content));
    files[blobName(digestOf(bytes))] = bytes;
    return { mediaType: `application/vnd.oci.image.${type}`, digest: digestOf(bytes), size: bytes.length };
  };
  const document = (type, fields) =>
    add(type, { schemaVersion: 2, mediaType: `application/vnd.oci.image.${type}`, ...fields });
  const images = [];
  for (const name of platforms) {
    const [os, architecture, variant] = name.split('/');
    const platform = { os, architecture, variant };
    const tar = await tarOf({ platform: name });
    const layer = add('layer.v1.tar+gzip', gzipSync(tar));
    const config = add('config.v1+json', {
      ...platform,
      config: { Entrypoint: [name], Cmd: ['default'], WorkingDir: '/work' },
      rootfs: { type: 'layers', diff_ids: [digestOf(tar)] },
    });
    images.push({
      layer,
      manifest: { ...document('manifest.v1+json', { config, layers: [layer] }), platform },
    });
  }
  const index = document('index.v1+json', { manifests: images.map(({ manifest }) => manifest) });
  files['index.json'] = JSON.stringify({ schemaVersion: 2, manifests: [index] });
  return { files, images, index };
}

export async function ociArchive(platforms?) {
  return saved(await tarOf((await ociLayout(platforms)).files));
}
