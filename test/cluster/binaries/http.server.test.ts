import { execFile, spawnSync } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { createServer, get } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import { expect, test, vi } from 'vitest';
import { digestOf } from '../../../src/base/digest.js';
import { resolveKubernetesBinary, type BinaryOptions } from '../../../src/cluster/binaries/resolve.js';
import { bareMachine, listen, native } from './fixtures.js';

const systemEnv = { PATH: process.env.PATH };
const kubelet = (options?: Partial<BinaryOptions>) =>
  resolveKubernetesBinary('kubelet', '1.99.0', { architecture: native, ...options });

async function loopbackProxy() {
  const seen: string[] = [];
  const server = createServer(({ url, headers }, response) => {
    seen.push(`GET ${headers['proxy-authorization']}`);
    get(url!, (reply) => reply.pipe(response.writeHead(reply.statusCode!)));
  }).on('connect', ({ url }, client) => {
    seen.push(`CONNECT ${url}`);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(client, connect(Number(url!.split(':')[1]), '127.0.0.1'), client, () => {});
  });
  return { address: await listen(server), seen };
}

test('a server error and a cut transfer are retried', async () => {
  const { files, publishKubelet } = await bareMachine();
  const { address, content } = publishKubelet('1.99.0');
  let attempts = 0;
  files.set(address, (_, response) => {
    attempts++;
    if (attempts === 1) response.writeHead(503).end();
    else if (attempts === 2) response.write(content.slice(0, 5), () => response.destroy());
    else response.end(content);
  });
  expect((await kubelet()).digest).toBe(digestOf(content));
});

test("a mirror's password is sent to it, but not along a redirect or into a message", async () => {
  const { mirror, files, requests, serve, publishKubelet } = await bareMachine();
  const withPassword = { mirror: `${mirror.replace('//', '//user:p%40ss@')}/` };
  await expect(kubelet(withPassword)).rejects.toThrow(`download: ${mirror}/dl.k8s.io/`);

  const { address, content } = publishKubelet('1.99.0');
  const storage = await listen(createServer(serve));
  files.set('blob', content);
  files.set(address, (_, response) => response.writeHead(302, { location: `http://${storage}/blob` }).end());
  await kubelet(withPassword);
  expect(requests.slice(-2).map(({ headers }) => headers.authorization)).toEqual([
    `Basic ${btoa('user:p@ss')}`,
    undefined,
  ]);
});

test('a mirror that is no URL is bad input', async () => {
  await bareMachine();
  await expect(kubelet({ mirror: '/srv/mirror' })).rejects.toMatchObject({ code: 'input' });
});

test('aborting a stalled download stops it and leaves nothing behind', async () => {
  const { home, files, publishKubelet } = await bareMachine();
  const interrupt = new AbortController();
  files.set(publishKubelet('1.99.0').address, (_, response) => {
    response.write('#!', () => interrupt.abort(new Error('interrupted')));
  });
  await expect(kubelet({ signal: interrupt.signal })).rejects.toThrow(/^interrupted$/);
  expect(await readdir(join(home, 'cache'), { recursive: true })).toEqual(['partial']);
});

test('HTTP_PROXY is used, with its password and also without a scheme', async () => {
  (await bareMachine()).publishKubelet('1.99.0');
  const { address, seen } = await loopbackProxy();
  vi.stubEnv('HTTP_PROXY', `user:secret@${address}`);
  await kubelet();
  expect(seen).toEqual(Array(2).fill(`GET Basic ${btoa('user:secret')}`));
});

test('NO_PROXY exempts a host', async () => {
  (await bareMachine()).publishKubelet('1.99.0');
  const { address, seen } = await loopbackProxy();
  vi.stubEnv('http_proxy', `http://${address}`);
  vi.stubEnv('NO_PROXY', '127.0.0.1');
  await kubelet();
  expect(seen).toEqual([]);
});

test.skipIf(spawnSync('openssl', ['version']).status !== 0)(
  'two processes fill one cache through an HTTPS_PROXY tunnel, trusting only known certificates',
  { timeout: 60_000 },
  async () => {
    const { home, serve, publishKubelet } = await bareMachine();
    const { content } = publishKubelet('1.99.0');
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert';
    const names = '-subj /CN=mirror -addext subjectAltName=IP:127.0.0.1';
    spawnSync('openssl', `${request} ${names}`.split(' '), { cwd: home, env: systemEnv });
    const [key, cert] = await Promise.all(['key', 'cert'].map((name) => readFile(join(home, name))));
    const server = await listen(createTlsServer({ key, cert }, serve));
    const proxy = await loopbackProxy();
    vi.stubEnv('NODEBENCH_MIRROR', `https://${server}`);
    vi.stubEnv('HTTPS_PROXY', `http://${proxy.address}`);
    await expect(kubelet()).rejects.toThrow(/self.signed certificate/);

    // Node.js reads extra certificates only when it starts.
    vi.stubEnv('NODE_EXTRA_CA_CERTS', join(home, 'cert'));
    const entryPoint = new URL('../../../src/cluster/binaries/resolve.ts', import.meta.url).href;
    const program = `const { resolveKubernetesBinary } = await import('${entryPoint}');
      console.log((await resolveKubernetesBinary('kubelet', '1.99.0', { architecture: '${native}' })).digest);`;
    const resolveInChild = () =>
      promisify(execFile)(process.execPath, ['--import=tsx', '--input-type=module', '--eval', program]);
    proxy.seen.length = 0;
    const outputs = await Promise.all([resolveInChild(), resolveInChild()]);
    expect(outputs.map(({ stdout }) => stdout.trim())).toEqual(Array(2).fill(digestOf(content)));
    expect(new Set(proxy.seen)).toEqual(new Set([`CONNECT ${server}`]));
  },
);
