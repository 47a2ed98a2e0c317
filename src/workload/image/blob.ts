import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { buffer } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';

export type Compression = 'gzip' | 'zstd' | undefined;

const MAGIC: Record<string, Compression> = { '1f8b08': 'gzip', '28b52f': 'zstd' };

/** Goes by the first bytes: `docker save` archives do not say how their layers are packed. */
export async function compressionOf(path: string): Promise<Compression> {
  return MAGIC[(await buffer(createReadStream(path, { end: 2 }))).toString('hex')];
}

/** Passes a file to `read`, without its gzip if it has any. */
export async function readUnzipped<T>(
  path: string,
  read: (bytes: AsyncIterable<Uint8Array>) => Promise<T>,
): Promise<T> {
  const isZipped = (await compressionOf(path)) === 'gzip';
  const file = createReadStream(path, { highWaterMark: 1 << 20 });
  return isZipped ? pipeline(file, createGunzip({ chunkSize: 1 << 20 }), read) : pipeline(file, read);
}

/** Returns the digest of what it wrote. */
export async function saveBlob(bytes: AsyncIterable<Uint8Array>, path: string): Promise<string> {
  const hash = createHash('sha256');
  async function* hashed(): AsyncIterable<Uint8Array> {
    for await (const chunk of bytes) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await pipeline(hashed, createWriteStream(path));
  return `sha256:${hash.digest('hex')}`;
}

/** A digest as a file name. */
export function hexOf(digest: string): string {
  return digest.slice('sha256:'.length);
}
