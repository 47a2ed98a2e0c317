import { createReadStream, createWriteStream } from 'node:fs';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import semver from 'semver';
import type { Response } from 'undici';
import { digestOfFile } from '../../base/digest.js';
import type { BinaryOptions } from './binary.js';
import { KUBERNETES_RELEASES } from './components.js';
import { download } from './http.js';
import type { Source } from './source.js';

const PROGRESS_EVERY_MS = 5000;

export const officialReleases: Source = {
  name: 'download',
  async unpack({ name, version, accepts, programs, release }, folder, options) {
    if (!release || !version) return undefined;
    if (!semver.satisfies(version, accepts)) throw new Error(`it needs the exact version, like ${version}`);
    const { address, checksumAddress, archive } = release(options.architecture);
    const label = `Downloading ${name} ${version}`;
    options.onProgress?.(label);
    const checksums = await download(checksumAddress, options, (response) => response.text());
    const expected = findChecksum(checksums, basename(address));
    if (!expected) throw new Error(`${checksumAddress} holds no SHA-256 checksum for ${basename(address)}`);

    const file = join(folder, archive ? 'archive.tar.gz' : programs[0]);
    await download(address, options, async (response) => {
      await pipeline(withProgress(response, label, options), createWriteStream(file));
      const actual = await digestOfFile(file);
      if (actual !== expected) throw new Error(`its checksum is ${actual}, but ${expected} was published`);
    });
    if (archive) await extract(file, programs, join(folder, 'root'));
    return version;
  },
};

/** The newest stable patch of a minor version such as `1.33`, from the project's version marker. */
export async function newestRelease(minor: string, options: BinaryOptions): Promise<string> {
  const address = `${KUBERNETES_RELEASES}/stable-${minor}.txt`;
  const version = semver.clean(await download(address, options, (response) => response.text()));
  if (!version || !semver.satisfies(version, minor)) throw new Error(`${address} names no ${minor} release`);
  return version;
}

/** Kubernetes publishes a bare sum; the others `sha256sum` lines, which runc wraps in a PGP signature. */
function findChecksum(text: string, fileName: string): string | undefined {
  for (const line of text.split('\n')) {
    const [, sum, name] = /^([0-9a-f]{64})(?:\s+\*?(\S+))?$/i.exec(line.trim()) ?? [];
    if (sum && (name === undefined || basename(name) === fileName)) return `sha256:${sum.toLowerCase()}`;
  }
  return undefined;
}

async function* withProgress(
  { body, headers }: Response,
  label: string,
  { onProgress }: BinaryOptions,
): AsyncGenerator<Uint8Array> {
  const totalBytes = Number(headers.get('content-length'));
  let bytes = 0;
  let reportedAt = Date.now();
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    yield chunk;
    bytes += chunk.length;
    if (Date.now() - reportedAt < PROGRESS_EVERY_MS) continue;
    reportedAt = Date.now();
    const total = totalBytes ? ` of ${Math.round(totalBytes / 1e6)}` : '';
    onProgress?.(`${label}: ${Math.round(bytes / 1e6)}${total} MB`);
  }
}

async function extract(archive: string, programs: readonly string[], folder: string): Promise<void> {
  const { unpackTar } = await import('modern-tar/fs');
  await pipeline(
    createReadStream(archive),
    createGunzip(),
    unpackTar(folder, { filter: ({ name, type }) => type === 'file' && programs.includes(basename(name)) }),
  );
}
