import type { Response } from 'undici';
import { Refusal } from '../../base/http.js';
import { proxyFor } from '../../base/proxy.js';

const TIMEOUTS = { headersTimeout: 30_000, bodyTimeout: 30_000 };

/** Asks a registry's token service for an access token, by OAuth's refresh grant. */
export async function exchangeIdentityToken<T>(
  realm: URL,
  identityToken: string,
  query: Record<string, string>,
  signal: AbortSignal | undefined,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const { Agent, fetch, ProxyAgent } = await import('undici');
  const uri = proxyFor(realm);
  const dispatcher = uri ? new ProxyAgent({ uri, ...TIMEOUTS }) : new Agent(TIMEOUTS);
  const grant = { grant_type: 'refresh_token', refresh_token: identityToken, client_id: 'nodebench' };
  const body = new URLSearchParams({ ...query, ...grant });
  try {
    // A redirect would carry the body, and the token in it, to another host.
    const response = await fetch(realm, { method: 'POST', body, redirect: 'manual', dispatcher, signal });
    if (!response.ok) throw new Refusal(realm.href, response);
    return await read(response);
  } finally {
    await dispatcher.destroy();
  }
}
