import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { digestOf } from '../../../src/base/digest.js';
import type { Architecture } from '../../../src/cluster/binaries/binary.js';
import {
  CNI_COMPONENT,
  containerdComponent,
  ETCD_COMPONENT,
  RUNC_COMPONENT,
} from '../../../src/cluster/binaries/components.js';
import { portOf } from '../../support/loopback.js';

export const native: Architecture = process.arch === 'arm64' ? 'arm64' : 'amd64';
export const foreign: Architecture = native === 'amd64' ? 'arm64' : 'amd64';

export const NODE_COMPONENTS = [ETCD_COMPONENT, containerdComponent(), RUNC_COMPONENT, CNI_COMPONENT];

export const script = (output: string) => `#!/bin/sh\necho '${output}'\n`;
export const sha256 = (data: string | Uint8Array) => digestOf(data).replace('sha256:', '');

/** The head of a Linux program, followed by the given data. */
export function elf(architecture: Architecture, data = '') {
  const header = Buffer.alloc(64);
  header.write('\x7fELF', 'latin1');
  header.writeUInt16LE(architecture === 'amd64' ? 62 : 183, 18);
  return Buffer.concat([header, Buffer.from(data)]);
}

export const listen = async (server) => `127.0.0.1:${await portOf(server)}`;

/** A machine with an empty cache, no package tools, no proxy, and a loopback mirror for every download. */
export async function bareMachine() {
  const home = await mkdtemp(join(tmpdir(), 'nodebench binaries-'));
  const files = new Map<string, string | Uint8Array | RequestListener>();
  const requests: IncomingMessage[] = [];
  const serve: RequestListener = (request, response) => {
    requests.push(request);
    const file = files.get(request.url!.slice(1));
    if (typeof file === 'function') return file(request, response);
    response.writeHead(file === undefined ? 404 : 200).end(file);
  };
  const mirror = `http://${await listen(createServer(serve))}`;

  vi.stubEnv('NODEBENCH_CACHE', join(home, 'cache'));
  vi.stubEnv('NODEBENCH_MIRROR', mirror);
  vi.stubEnv('PATH', join(home, 'bin'));
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy']) {
    vi.stubEnv(name, undefined);
    vi.stubEnv(name.toUpperCase(), undefined);
  }
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await rm(home, { recursive: true });
  });

  async function write(path: string, content: string | Uint8Array, mode = 0o755) {
    await mkdir(dirname(join(home, path)), { recursive: true });
    await writeFile(join(home, path), content, { mode });
    return join(home, path);
  }

  function publishKubelet(version: string, architecture = native) {
    const content = script(`Kubernetes v${version}`);
    const address = `dl.k8s.io/release/v${version}/bin/linux/${architecture}/kubelet`;
    files.set(address, content).set(`${address}.sha256`, sha256(content));
    return { address, content };
  }

  return { home, mirror, files, requests, serve, write, publishKubelet };
}
