import { request, type IncomingMessage } from 'node:http';
import { connect, isIP } from 'node:net';
import { addAbortSignal, type Duplex, type Readable } from 'node:stream';
import { checkServerIdentity, connect as connectTls } from 'node:tls';
import type { V1Pod, V1PodList } from '@kubernetes/client-node';
import type { KubeClient } from '../../kube/client.js';
import type { MetricSource } from '../../job/metric-sources.js';
import { PROCESS_START } from './differences.js';
import { parseExposition, type Scrape } from './exposition.js';
import { namesNeededBy } from './figures.js';
import { readSecrets, type Secrets } from './secrets.js';

const MAX_SCRAPE_BYTES = 64 * 2 ** 20;

export interface MeasuredNode {
  client: KubeClient;
  nodeName: string;
}

interface Address {
  host: string;
  hostname: string;
  path: string;
  secure: boolean;
}

/** What a source serves now, as far as its metrics need it. */
export async function scrapeSource(
  source: MetricSource,
  node: MeasuredNode | undefined,
  signal: AbortSignal,
): Promise<Scrape> {
  const wanted = new Set([PROCESS_START, ...Object.values(source.metrics).flatMap(namesNeededBy)]);
  const secrets = await readSecrets(source);
  const body = source.url ? fromUrl(source, secrets, signal) : fromNode(source, node!, secrets, signal);
  return parseExposition(await readBounded(await body), (name) => wanted.has(name), secrets.token);
}

function fromUrl(source: MetricSource, secrets: Secrets, signal: AbortSignal): Promise<Readable> {
  const { protocol, host, hostname: bracketed, port, pathname, search } = new URL(source.url!);
  const secure = protocol === 'https:';
  const hostname = bracketed.replace(/^\[|\]$/g, '');
  const socket = connect(Number(port || (secure ? 443 : 80)), hostname);
  return get(socket, { host, hostname, secure, path: pathname + search }, source, secrets, signal);
}

async function fromNode(
  source: MetricSource,
  node: MeasuredNode,
  secrets: Secrets,
  signal: AbortSignal,
): Promise<Readable> {
  const { client } = node;
  const { pod, port, path, tls } = source;
  if (!pod)
    return client.stream(`/api/v1/nodes/${node.nodeName}${port ? `:${port}` : ''}/proxy${path}`, {
      signal,
    });
  const { namespace = '', name = '' } = (await findPod(pod, node, signal)).metadata ?? {};
  if (!tls && !secrets.token)
    return client.stream(`/api/v1/namespaces/${namespace}/pods/${name}:${port}/proxy${path}`, { signal });
  // The API server's proxy drops our token and checks no certificate, so we hold the connection ourselves.
  const socket = await client.portForward({ namespace, pod: name }, port!);
  const hostname = tls?.serverName ?? 'localhost';
  return get(
    socket,
    { host: `${hostname}:${port}`, hostname, path, secure: Boolean(tls) },
    source,
    secrets,
    signal,
  );
}

async function findPod(
  { namespace, labels }: NonNullable<MetricSource['pod']>,
  node: MeasuredNode,
  signal: AbortSignal,
): Promise<V1Pod> {
  const labelSelector = Object.entries(labels)
    .map(([name, value]) => `${name}=${value}`)
    .join(',');
  const fieldSelector = `spec.nodeName=${node.nodeName},status.phase=Running`;
  const query = new URLSearchParams({ labelSelector, fieldSelector }).toString();
  const path = `/api/v1${namespace ? `/namespaces/${namespace}` : ''}/pods?${query}`;
  const { items } = await node.client.json<V1PodList>(path, { signal });
  const pods = items.filter(({ metadata }) => !metadata?.deletionTimestamp);
  if (pods.length === 1) return pods[0]!;
  throw new Error(
    `${pods.length} running pods on the node have the labels ${labelSelector}, and one is needed`,
  );
}

/** It follows no redirect, so the token goes nowhere else. */
async function get(
  socket: Duplex,
  { host, hostname, path, secure }: Address,
  { tls }: MetricSource,
  { token, ca }: Secrets,
  signal: AbortSignal,
): Promise<Readable> {
  const name = tls?.serverName ?? hostname;
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    addAbortSignal(signal, socket).on('error', reject);
    const connection = secure
      ? connectTls({
          socket,
          ca,
          servername: isIP(name) ? undefined : name,
          checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
        })
      : socket;
    const headers = {
      host,
      accept: 'text/plain;version=0.0.4',
      ...(token && { authorization: `Bearer ${token}` }),
    };
    request({ path, headers, createConnection: () => connection }, resolve)
      .on('error', reject)
      .end();
  });
  if (response.statusCode === 200) return response;
  throw new Error(`it answered HTTP ${response.statusCode}`);
}

async function readBounded(body: Readable): Promise<string> {
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of body as AsyncIterable<Buffer>) {
      length += chunk.length;
      if (length > MAX_SCRAPE_BYTES) break;
      chunks.push(chunk);
    }
  } catch (cause) {
    throw new Error('its answer was cut off', { cause });
  }
  if (length > MAX_SCRAPE_BYTES)
    throw new Error(`it sent more than the limit of ${MAX_SCRAPE_BYTES / 2 ** 20} MiB`);
  return Buffer.concat(chunks).toString();
}
