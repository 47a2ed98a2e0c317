import { createServer } from 'node:https';
import { expect, onTestFinished, test } from 'vitest';
import { createCredentials, kubeconfigFor } from '../../src/cluster/credentials.js';
import { KubeClient } from '../../src/kube/client.js';
import { PodWatch } from '../../src/kube/pod-watch.js';
import { portOf } from '../support/loopback.js';

const { signal } = new AbortController();

async function clientOf(answer) {
  const credentials = await createCredentials();
  const { certificatePem: cert, keyPem: key } = credentials.server;
  const port = await portOf(createServer({ cert, key }, answer));
  const client = new KubeClient({ text: kubeconfigFor(credentials, port) }, 60_000);
  onTestFinished(() => client.close());
  return client;
}

test('a request on a connection that died while idle is sent again, and one on a new connection is not', async () => {
  const asked = [];
  const used = new Set();
  const client = await clientOf(({ url, socket }, response) => {
    asked.push(url);
    if (used.has(socket) || url === '/never') socket.destroy();
    else response.end(url);
    used.add(socket);
  });
  expect([await client.text('/first'), await client.text('/second')]).toEqual(['/first', '/second']);
  await expect(client.text('/never')).rejects.toThrow('Cannot reach the API server');
  expect(asked).toEqual(['/first', '/second', '/second', '/never', '/never']);
});

test('whoever starts to wait while the watch is down can tell that the sighting came late', async () => {
  const lists = [];
  const watches = [];
  const client = await clientOf(({ url }, response) =>
    (url.includes('watch') ? watches : lists).push(response),
  );
  const watch = new PodWatch(client, 'trials');
  onTestFinished(() => watch.stop());
  const arrival = async (responses) => {
    await expect.poll(() => responses.length, { timeout: 60_000 }).toBe(1);
    return responses.pop();
  };
  const started = watch.start();
  (await arrival(lists)).end('{"items":[]}');
  await started;
  (await arrival(watches)).end();
  const relist = await arrival(lists);

  const { reconnects } = watch;
  const seen = watch.until('pod-1', ({ pod }) => pod, signal);
  relist.end('{"items":[{"metadata":{"name":"pod-1"}}]}');
  await seen;
  expect(watch.reconnects).not.toBe(reconnects);
});
