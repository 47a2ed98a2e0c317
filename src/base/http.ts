import { setTimeout as sleep } from 'node:timers/promises';
import type { Dispatcher, Response } from 'undici';
import { messageOf, NodebenchError } from './errors.js';

const RETRY_DELAYS_MS = [250, 1000];
const TIMEOUTS = { headersTimeout: 30_000, bodyTimeout: 30_000 };

export interface RequestOptions {
  headers?: Record<string, string>;
  /** Goes past any proxy. */
  direct?: boolean;
  signal?: AbortSignal | undefined;
  onProgress?: ((message: string) => void) | undefined;
}

/** The server's answer will not change if it is asked again. */
export class Refusal extends Error {
  readonly response: Response;

  constructor(url: string, response: Response) {
    super(`${url}: ${statusLine(response)}`);
    this.response = response;
  }
}

/** Follows redirects and the proxy variables. A failure of `read`, such as a cut transfer, is retried too. */
export async function httpGet<T>(
  url: string,
  { headers, direct = false, signal, onProgress }: RequestOptions,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  // Loaded late: most runs find everything in the cache.
  const { fetch } = await import('undici');
  for (let attempt = 0; ; attempt++) {
    const dispatcher = await connect(direct);
    try {
      const response = await fetch(url, { dispatcher, headers, signal });
      if (response.ok) return await read(response);
      const passing = response.status >= 500 || response.status === 408 || response.status === 429;
      throw passing ? new Error(statusLine(response)) : new Refusal(url, response);
    } catch (cause) {
      signal?.throwIfAborted();
      if (cause instanceof Refusal) throw cause;
      const delayMs = RETRY_DELAYS_MS[attempt];
      const problem = `${url}: ${deepestMessage(cause)}`;
      if (delayMs === undefined) throw new Error(problem, { cause });
      onProgress?.(`Trying again after ${problem}`);
      await sleep(delayMs, undefined, { signal });
    } finally {
      await dispatcher.destroy();
    }
  }
}

function statusLine({ status, statusText }: Response): string {
  return `HTTP ${status} ${statusText}`.trim();
}

async function connect(direct: boolean): Promise<Dispatcher> {
  const { Agent, EnvHttpProxyAgent } = await import('undici');
  const httpProxy = proxyIn('http_proxy');
  const httpsProxy = proxyIn('https_proxy');
  // undici 6 prints a warning that this agent is experimental; spare those who have no proxy.
  if (direct || (!httpProxy && !httpsProxy)) return new Agent(TIMEOUTS);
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

export function parseHttpUrl(text: string, what: string): URL {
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

export function isLoopback({ hostname }: Pick<URL, 'hostname'>): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
