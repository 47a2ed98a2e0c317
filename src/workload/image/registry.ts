import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cachedFolder, cacheRoot, withScratchFolder } from '../../base/cache.js';
import { digestOf } from '../../base/digest.js';
import { messageOf, NodebenchError } from '../../base/errors.js';
import { writeWhole } from '../../base/write-whole.js';
import { Refusal } from '../../base/http.js';
import { hexOf, saveBlob } from './blob.js';
import { dockerConfigPath } from './docker-login.js';
import { followManifest, MAX_DOCUMENT_BYTES, type ImageSource } from './manifest.js';
import type { ImageContent } from './oci.js';
import { parseReference, type Reference } from './reference.js';
import { RegistryClient } from './registry-client.js';

const BLOB = 'blob';

export interface PullOptions {
  architecture: string;
  signal?: AbortSignal | undefined;
  onProgress?: ((message: string) => void) | undefined;
}

interface Wanted {
  /** Below the repository's address. */
  path: string;
  maxBytes: number;
  /** Absent for a tag. */
  digest?: string;
}

/** Pulls what the cache lacks. A tag is looked up each time, and means what it last did when the registry is away. */
export async function pullImage(text: string, options: PullOptions): Promise<ImageContent> {
  const reference = parseReference(text);
  const client = new RegistryClient(reference, options);
  const source: ImageSource = {
    name: text,
    architecture: options.architecture,
    manifest: (digest) =>
      cachedBlob(digest, (file) =>
        download(client, { path: `manifests/${digest}`, maxBytes: MAX_DOCUMENT_BYTES, digest }, file),
      ),
    blob: ({ digest, size }) =>
      cachedBlob(digest, (file) => {
        if (size >= 2 ** 20) options.onProgress?.(`Pulling ${Math.round(size / 2 ** 20)} MiB of ${text}`);
        return download(client, { path: `blobs/${digest}`, maxBytes: size, digest }, file);
      }),
  };
  try {
    if (reference.digest) return await followManifest(source, reference.digest);
    return await pullTag(client, source, reference, options);
  } catch (error) {
    options.signal?.throwIfAborted();
    throw error instanceof NodebenchError ? error : pullError(text, reference, error);
  }
}

async function pullTag(
  client: RegistryClient,
  source: ImageSource,
  reference: Reference,
  { architecture, signal, onProgress }: PullOptions,
): Promise<ImageContent> {
  const note = join(cacheRoot(), 'tags', hexOf(digestOf(JSON.stringify([reference, architecture]))));
  const digest = await lookUpTag(client, reference.tag).catch(async (error: unknown) => {
    const last = await readFile(note, 'utf8').catch(() => undefined);
    if (!last || error instanceof Refusal || error instanceof NodebenchError || signal?.aborted) throw error;
    onProgress?.(`${reference.registry} does not answer; using ${source.name} as it was last pulled`);
    return last;
  });
  const image = await followManifest(source, digest);
  await mkdir(dirname(note), { recursive: true });
  await writeWhole(note, digest, { partial: `${note}.${randomUUID()}` });
  return image;
}

function lookUpTag(client: RegistryClient, tag: string): Promise<string> {
  return withScratchFolder(async (folder) => {
    const fetched = join(folder, BLOB);
    const digest = await download(
      client,
      { path: `manifests/${tag}`, maxBytes: MAX_DOCUMENT_BYTES },
      fetched,
    );
    await cachedBlob(digest, (file) => rename(fetched, file));
    return digest;
  });
}

async function cachedBlob(digest: string, fill: (file: string) => Promise<unknown>): Promise<string> {
  const folder = await cachedFolder(`blobs/${hexOf(digest)}`, async (staging) => {
    await fill(join(staging, BLOB));
  });
  return join(folder, BLOB);
}

function download(client: RegistryClient, { path, maxBytes, digest }: Wanted, file: string): Promise<string> {
  return client.get(path, async ({ body }) => {
    const received = await saveBlob(limited(body ?? [], maxBytes), file);
    if (digest && received !== digest) throw new Error('what arrived does not match its digest');
    return received;
  });
}

async function* limited(
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  maxBytes: number,
): AsyncIterable<Uint8Array> {
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new Error(`more than the expected ${maxBytes} bytes arrived`);
    yield chunk;
  }
}

function pullError(text: string, { registry }: Reference, cause: unknown): NodebenchError {
  const status = cause instanceof Refusal ? cause.response.status : undefined;
  if (status === 404)
    return new NodebenchError('input', `${registry} has no image ${text}.`, {
      hint: 'Check its name and tag.',
      cause,
    });
  if (status === 401 || status === 403) {
    return new NodebenchError('input', `${registry} refuses ${text} (HTTP ${status}).`, {
      hint: `Check its name, and the login under "auths" in ${dockerConfigPath()}. With a credential helper, use \`docker save\` and archive.`,
      cause,
    });
  }
  return new NodebenchError('run', `Cannot pull ${text}: ${messageOf(cause)}.`, {
    hint: 'Check the network and HTTPS_PROXY, or `docker save` it elsewhere and use archive.',
    cause,
  });
}
