import { unescape } from 'node:querystring';
import type { Response } from 'undici';
import { httpGet, parseHttpUrl } from '../../base/http.js';
import type { BinaryOptions } from './binary.js';

/** Fetches `host/path` from its host or the mirror. */
export async function download<T>(
  address: string,
  options: BinaryOptions,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const { signal, onProgress } = options;
  const { url, headers } = locate(address, mirrorOf(options));
  return httpGet(url, { headers, signal, onProgress }, read);
}

export function mirrorOf({ mirror }: BinaryOptions): URL | undefined {
  const text = (mirror || process.env.NODEBENCH_MIRROR)?.trim();
  return text ? parseHttpUrl(text, 'The mirror') : undefined;
}

/** A mirror's password moves to a header, which keeps it out of messages and away from redirects. */
function locate(address: string, mirror: URL | undefined): { url: string; headers: Record<string, string> } {
  if (!mirror) return { url: `https://${address}`, headers: {} };
  const { origin, pathname, username, password } = mirror;
  const credentials = Buffer.from(unescape(`${username}:${password}`)).toString('base64');
  return {
    url: `${origin}${pathname.replace(/\/+$/, '')}/${address}`,
    headers: username || password ? { authorization: `Basic ${credentials}` } : {},
  };
}
