import { unescape } from 'node:querystring';
import type { Response } from 'undici';
import { httpGet, parseHttpUrl } from '../../base/http.js';
import type { BinaryOptions } from './binary.js';

/** Fetches `host/path` from its host or the mirror. */
export async function download<T>(
  address: string,
  { mirror, signal, onProgress }: BinaryOptions,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const { url, headers } = locate(address, mirror);
  return httpGet(url, { headers, signal, onProgress }, read);
}

/** A mirror's password moves to a header, which keeps it out of messages and away from redirects. */
function locate(address: string, setting?: string): { url: string; headers: Record<string, string> } {
  const mirror = (setting || process.env.NODEBENCH_MIRROR)?.trim();
  if (!mirror) return { url: `https://${address}`, headers: {} };
  const { origin, pathname, username, password } = parseHttpUrl(mirror, 'The mirror');
  const credentials = Buffer.from(unescape(`${username}:${password}`)).toString('base64');
  return {
    url: `${origin}${pathname.replace(/\/+$/, '')}/${address}`,
    headers: username || password ? { authorization: `Basic ${credentials}` } : {},
  };
}
