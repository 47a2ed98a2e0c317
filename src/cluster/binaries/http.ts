import { unescape } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Dispatcher, Response } from 'undici';
import { messageOf, NodebenchError } from '../../base/errors.js';
import type { BinaryOptions } from './binary.js';

const RETRY_DELAYS_MS = [250, 1000];
const TIMEOUTS = { headersTimeout: 30_000, bodyTimeout: 30_000 };

/** The server's answer will not change if it is asked again. */
class Refusal extends Error {}

/** Fetches `host/path` from its host or the mirror. A failure of `read`, such as a cut transfer, is retried too. */
export async function download<T>(
  address: string,
  options: BinaryOptions,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const { signal } = options;
  const { url, headers } = locate(address, options.mirror);
  // Loaded late: most runs find everything in the cache.
  const { fetch } = await import('undici');
  for (let attempt = 0; ; attempt++) {
    const dispatcher = await connect();
    try {
      const response = await fetch(url, { dispatcher, headers, signal });
      if (response.ok) return await read(response);
      const passing = response.status >= 500 || response.status === 408 || response.status === 429;
      throw new (passing ? Error : Refusal)(`HTTP ${response.status} ${response.statusText}`.trim());
    } catch (cause) {
      signal?.throwIfAborted();
      const delayMs = RETRY_DELAYS_MS[attempt];
      const problem = `${url}: ${deepestMessage(cause)}`;
      if (cause instanceof Refusal || delayMs === undefined) throw new Error(problem, { cause });
      options.onProgress?.(`Trying again after ${problem}`);
      await sleep(delayMs, undefined, { signal });
    } finally {
      await dispatcher.destroy();
    }
  }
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

async function connect(): Promise<Dispatcher> {
  const { Agent, EnvHttpProxyAgent } = await import('undici');
  const httpProxy = proxyIn('http_proxy');
  const httpsProxy = proxyIn('https_proxy');
  // undici 6 prints a warning that this agent is experimental; spare those who have no proxy.
  if (!httpProxy && !httpsProxy) return new Agent(TIMEOUTS);
  // Many proxies allow a tunnel only to port 443, so a plain-HTTP mirror is asked for without one.
  const settings = { ...TIMEOUTS, httpProxy, httpsProxy, proxyTunnel: false };
  return new EnvHttpProxyAgent(settings);
}

function proxyIn(variable: string): string {
  const proxy = (process.env[variable] || process.env[variable.toUpperCase()])?.trim();
  if (!proxy) return '';
  // curl takes `proxy:3128`, so that is how many machines are set up.
  return parseHttpUrl(proxy.includes('://') ? proxy : `http://${proxy}`, variable.toUpperCase()).href;
}

function parseHttpUrl(text: string, what: string): URL {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw new NodebenchError('input', `${what} is not an http:// or https:// URL.`, {
    hint: 'Write it like https://host.example:8443.',
  });
}

/** fetch says only "fetch failed", and keeps the reason at the end of a chain of causes. */
function deepestMessage(error: unknown): string {
  if (error instanceof AggregateError) return deepestMessage(error.errors[0]);
  return error instanceof Error && error.cause ? deepestMessage(error.cause) : messageOf(error);
}
