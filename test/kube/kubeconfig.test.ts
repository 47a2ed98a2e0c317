import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { proxyFor } from '../../src/base/proxy.js';
import { createCredentials } from '../../src/cluster/credentials.js';
import { KubeClient } from '../../src/kube/client.js';
import { NODE_NAME } from '../../src/cluster/layout.js';
import { folderWith } from '../support/folder.js';
import { portOf } from '../support/loopback.js';

const credentials = await createCredentials();
afterEach(() => void vi.unstubAllEnvs());

/** A server that answers with the token that it got, and refuses `revoked`. */
function apiServer() {
  const { certificatePem: cert, keyPem: key } = credentials.server;
  return portOf(
    createServer({ cert, key }, ({ headers }, response) => {
      const token = headers.authorization?.replace('Bearer ', '');
      response.writeHead(token === 'revoked' ? 401 : 200).end(token);
    }),
  );
}

async function clientWith(user, files = {}, settings = {}) {
  const server = `https://127.0.0.1:${await apiServer()}`;
  const cluster = { server, 'certificate-authority': 'ca.pem', 'tls-server-name': NODE_NAME, ...settings };
  const config = {
    clusters: [{ name: 'c', cluster }],
    users: [{ name: 'u', user }],
    contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
  };
  const folder = folderWith({ config, 'ca.pem': credentials.ca.certificatePem, ...files });
  if (files.login) chmodSync(join(folder, 'login'), 0o755);
  const client = new KubeClient({ path: join(folder, 'config'), context: 'x' }, 60_000);
  onTestFinished(() => client.close());
  return { client, folder };
}

test('a tokenFile beside the kubeconfig is followed as it is renewed', async () => {
  const { client, folder } = await clientWith({ tokenFile: 'token' }, { token: 'first\n' });
  expect(await client.text('/')).toBe('first');
  writeFileSync(join(folder, 'token'), 'second');
  expect(await client.text('/')).toBe('second');
  rmSync(join(folder, 'token'));
  expect(await client.text('/')).toBe('second');
  await expect((await clientWith({ tokenFile: 'none' })).client.text('/')).rejects.toThrow(
    "kubeconfig's tokenFile",
  );
});

/** Logs what it is told, and gives the status on the line of `replies` that its count of calls names. */
const LOGIN = `#!/bin/sh
cd "$(dirname "$0")"
echo "$KUBERNETES_EXEC_INFO" >>calls
echo "{\\"status\\": $(sed -n "$(($(wc -l <calls)))p" replies)}"
`;
const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: './login', provideClusterInfo: true };

test('a plugin runs again when its token has expired or is refused, and not otherwise', async () => {
  const replies = [
    { token: 'brief', expirationTimestamp: '2000-01-01T00:00:00Z' },
    { token: 'revoked' },
    { token: 'lasting' },
  ];
  const files = { login: LOGIN, replies: replies.map((reply) => JSON.stringify(reply)).join('\n') };
  const { client, folder } = await clientWith({ exec }, files);
  expect(await Promise.all([client.text('/'), client.text('/')])).toEqual(['brief', 'brief']);
  expect([await client.text('/'), await client.text('/')]).toEqual(['lasting', 'lasting']);
  const calls = readFileSync(join(folder, 'calls'), 'utf8').trim().split('\n');
  expect(calls).toHaveLength(3);
  expect(JSON.parse(calls[0])).toMatchObject({
    apiVersion: exec.apiVersion,
    spec: { interactive: false, cluster: { server: client.server } },
  });
});

test.each([
  [{ command: './absent', installHint: 'Get it from us.' }, '', 'is not installed. Get it from us.'],
  [exec, 'echo session expired >&2; exit 1', 'failed: session expired'],
  [exec, 'echo secret', /printed no ExecCredential with a token or a key\.$/],
])('a plugin that does not work is named with its reason (%#)', async (plugin, script, message) => {
  const { client } = await clientWith({ exec: plugin }, { login: `#!/bin/sh\n${script}\n` });
  await expect(client.text('/')).rejects.toThrow(message);
});

test.each(['proxy-url', 'HTTPS_PROXY'])('requests share one tunnel through %s', async (source) => {
  const port = await apiServer();
  const tunnels = [];
  const proxy = createHttpServer().on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const upstream = connect(port, '127.0.0.1');
    for (const each of [socket, upstream]) each.on('error', () => undefined);
    socket.pipe(upstream).pipe(socket);
  });
  const address = `http://127.0.0.1:${await portOf(proxy)}`;
  vi.stubEnv('HTTPS_PROXY', source === 'HTTPS_PROXY' ? address : '');
  for (const name of ['NO_PROXY', 'no_proxy']) vi.stubEnv(name, '');
  const settings = {
    server: 'https://api.localhost:6443',
    ...(source === 'proxy-url' && { [source]: address }),
  };
  const { client } = await clientWith({ token: 't' }, {}, settings);
  expect([await client.text('/'), await client.text('/'), tunnels]).toEqual([
    't',
    't',
    ['api.localhost:6443'],
  ]);
});

test.each([
  ['api.example.test', 'other.test, ample.test,example.test:8443', true],
  ['api.example.test', 'example.test', false],
  ['api.example.test', '.example.test:443', false],
  ['example.test', '.example.test', true],
  ['example.test', '*', false],
  ['192.0.2.7', '192.0.2.0/24', false],
  ['192.0.2.7', '192.0.3.0/24,192.0.2.0/99,2001:db8::/32', true],
  ['[2001:db8::1]', '2001:db8::/32', false],
  ['127.0.0.1', '', false],
])('%s with NO_PROXY=%s is proxied: %s', (host, exceptions, isProxied) => {
  vi.stubEnv('HTTPS_PROXY', 'proxy.test:3128');
  vi.stubEnv('NO_PROXY', exceptions);
  expect(proxyFor(new URL(`https://${host}`))).toBe(isProxied ? 'http://proxy.test:3128/' : undefined);
});
