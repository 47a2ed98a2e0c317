import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';

/** `sha256:` and 64 hex digits, as OCI writes it. */
export function digestOf(data: string | Uint8Array): string {
  return `sha256:${createHash('sha256').update(data).digest('hex')}`;
}

export async function digestOfFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: 1 << 20 }), hash);
  return `sha256:${(hash.read() as Buffer).toString('hex')}`;
}

export function shortDigest(digest: string): string {
  return digest.replace(/^(?:sha256:)?([\da-f]{12})[\da-f]{20,}$/, '$1');
}
