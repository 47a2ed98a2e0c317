import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { Agent, request, type RequestOptions } from 'node:https';
import type { Duplex, Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { connect } from 'node:tls';
import { Attach } from '@kubernetes/client-node';
import { hasErrno, messageOf, NodebenchError } from '../base/errors.js';
import { deferred, withDeadline } from '../base/waiting.js';
import { Kubeconfig } from './kubeconfig.js';
import { awaitUpgrade, forwardPort } from './tunnels.js';

export interface ApiRequest {
  method?: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  body?: unknown;
  contentType?: string;
  signal?: AbortSignal | undefined;
}

export interface Attachment {
  closed: Promise<void>;
  close: () => void;
}

/** A file and a context in it, a document's text, or the service account of the pod that we run in. */
export type ClusterAddress = { path: string; context?: string } | { text: string } | { inCluster: true };

export class ApiError extends NodebenchError {
  readonly status: number;

  constructor(status: number, message: string) {
    super('run', message);
    this.status = status;
  }
}

/**
 * Raw JSON over one kept-alive connection. The generated client opens a connection per call, which would count
 * as pod start latency, and drops the fields that it does not know.
 */
export class KubeClient {
  readonly #config = new Kubeconfig();
  readonly #agent = new Agent({ keepAlive: true, noDelay: true });
  readonly #timeoutMs: number;
  /** By client certificate, which such an agent holds on to. */
  readonly #proxyAgents = new Map<string, Agent>();

  /** No ambient kubeconfig is ever read. Only a file's cluster is reached through HTTPS_PROXY. */
  constructor(kubeconfig: ClusterAddress, timeoutMs: number) {
    if ('text' in kubeconfig) this.#config.loadFromString(kubeconfig.text);
    else if ('inCluster' in kubeconfig) this.#config.loadFromCluster();
    else this.#config.loadContext(kubeconfig.path, kubeconfig.context, timeoutMs);
    this.#timeoutMs = timeoutMs;
  }

  get contextNames(): string[] {
    return this.#config.getContexts().map(({ name }) => name);
  }

  get server(): string | undefined {
    return this.#config.getCurrentCluster()?.server;
  }

  async json<T>(path: string, options: ApiRequest = {}): Promise<T> {
    return JSON.parse(await this.text(path, options)) as T;
  }

  text(path: string, options: ApiRequest = {}): Promise<string> {
    const deadline = {
      what: `the API server to answer ${path}`,
      timeoutMs: this.#timeoutMs,
      signal: options.signal,
    };
    return withDeadline(deadline, async (signal) => text(await this.stream(path, { ...options, signal })));
  }

  /** Succeeds also when the object is already gone. */
  async remove(path: string, options: ApiRequest = {}): Promise<void> {
    try {
      await this.text(path, { ...options, method: 'DELETE' });
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
    }
  }

  /** The body of a successful response. It has no deadline. */
  async stream(path: string, options: ApiRequest = {}): Promise<Readable> {
    let response = await this.#send(path, options);
    // A token can be revoked, or expire on its way. The server has done nothing with such a request.
    if (response.statusCode === 401 && this.#config.forgetCredential()) {
      response.resume();
      response = await this.#send(path, options);
    }
    const status = response.statusCode ?? 0;
    if (status < 300) return response;
    const body = await text(response);
    const isStatusObject = response.headers['content-type']?.startsWith('application/json');
    const message = isStatusObject ? (JSON.parse(body) as { message?: string }).message : body.trim();
    throw new ApiError(status, `The API server answered ${path} with ${status}: ${message}`);
  }

  /** If the container is not running yet, this rejects or the attachment closes at once. */
  async attach(
    container: { namespace: string; pod: string; name: string },
    streams: { stdin: Readable; stdout: Writable },
  ): Promise<Attachment> {
    const { namespace, pod, name } = container;
    const socket = await new Attach(this.#config).attach(
      namespace,
      pod,
      name,
      streams.stdout,
      null,
      streams.stdin,
      false,
    );
    const closed = deferred<void>();
    socket.on('close', () => closed.resolve());
    return { closed: closed.promise, close: () => socket.terminate() };
  }

  /** A raw connection to whatever answers an HTTP upgrade at this path. */
  async upgrade(path: string, signal: AbortSignal): Promise<Duplex> {
    const options: RequestOptions = { headers: { connection: 'Upgrade', upgrade: 'tcp' }, signal };
    await this.#config.applyToHTTPSOptions(options);
    return awaitUpgrade(request(this.#config.getCurrentCluster()!.server.replace(/\/$/, '') + path, options));
  }

  /** Speaks TLS over `socket`, with our certificate, to a server that the cluster's authority vouches for. */
  async secure(socket: Duplex, servername: string): Promise<Duplex> {
    const options: RequestOptions = {};
    await this.#config.applyToHTTPSOptions(options);
    const { ca, cert, key } = options;
    const secured = connect({ socket, servername, ca, cert, key });
    await once(secured, 'secureConnect');
    return secured;
  }

  portForward(pod: { namespace: string; pod: string }, port: number): Promise<Duplex> {
    return forwardPort(this.#config, pod, port);
  }

  close(): void {
    for (const agent of [this.#agent, ...this.#proxyAgents.values()]) agent.destroy();
  }

  /** The library makes an agent for the proxy on every request. Keeping the first keeps its tunnel open. */
  #proxyAgent({ agent, cert }: RequestOptions): Agent {
    const key = String(cert);
    if (!this.#proxyAgents.has(key))
      this.#proxyAgents.set(key, Object.assign(agent as Agent, { keepAlive: true }));
    return this.#proxyAgents.get(key)!;
  }

  async #send(path: string, apiRequest: ApiRequest): Promise<IncomingMessage> {
    const { method, body, contentType, signal } = apiRequest;
    const cluster = this.#config.getCurrentCluster();
    if (!cluster)
      throw new NodebenchError('input', `The kubeconfig has no context "${this.#config.currentContext}".`);
    const options: RequestOptions = {
      method,
      headers: { 'content-type': contentType ?? 'application/json' },
    };
    await this.#config.applyToHTTPSOptions(options);
    options.agent = cluster.proxyUrl ? this.#proxyAgent(options) : this.#agent;
    signal?.throwIfAborted();
    return new Promise((resolve, reject) => {
      const pending = request(cluster.server.replace(/\/$/, '') + path, options, resolve);
      // Not the `signal` option: aborting after the response would destroy a connection that is back in the pool.
      const abort = (): void => void pending.destroy();
      signal?.addEventListener('abort', abort);
      let isAnswered = false;
      pending.on('response', (response) => {
        isAnswered = true;
        response.on('end', () => signal?.removeEventListener('abort', abort));
      });
      pending.on('close', () => signal?.removeEventListener('abort', abort));
      pending.on('error', (cause) => {
        if (isAnswered) return;
        // An idle connection may have died unnoticed. Every object has a fixed name, so none can be made twice.
        const wasStale = pending.reusedSocket && (hasErrno(cause, 'ECONNRESET') || hasErrno(cause, 'EPIPE'));
        if (wasStale && !signal?.aborted) resolve(this.#send(path, apiRequest));
        else reject(new NodebenchError('run', `Cannot reach the API server: ${messageOf(cause)}`, { cause }));
      });
      pending.end(body === undefined ? undefined : JSON.stringify(body));
    });
  }
}
