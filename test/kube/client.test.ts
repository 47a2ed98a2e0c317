import { createServer } from 'node:https';
import { expect, onTestFinished, test } from 'vitest';
import { withDeadline } from '../../src/base/waiting.js';
import { createCredentials, kubeconfigFor } from '../../src/cluster/credentials.js';
import { KubeClient } from '../../src/kube/client.js';
import { PodWatch } from '../../src/kube/pod-watch.js';
import { portOf } from '../support/loopback.js';

const { signal } = new AbortController();
const POD = { metadata: { name: 'pod-1' } };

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

/** A started watch, and the server's side of its requests, which the test answers. */
async function startWatch() {
  const lists = [];
  const watches = [];
  const client = await clientOf(({ url }, response) =>
    (url.includes('watch') ? watches : lists).push(response),
  );
  const watch = new PodWatch(client, 'trials');
  onTestFinished(() => watch.stop());
  const started = watch.start();
  (await arrival(lists)).end('{"items":[]}');
  await started;
  return { watch, lists, stream: await arrival(watches) };
}

async function arrival(responses) {
  await expect.poll(() => responses.length, { timeout: 60_000 }).toBe(1);
  return responses.pop();
}

test('whoever starts to wait while the watch is down can tell that the sighting came late', async () => {
  const { watch, lists, stream } = await startWatch();
  stream.end();
  const relist = await arrival(lists);

  const { reconnects } = watch;
  const seen = watch.until('pod-1', ({ pod }) => pod, signal);
  relist.end(JSON.stringify({ items: [POD] }));
  await seen;
  expect(watch.reconnects).not.toBe(reconnects);
});

test.for(['before', 'after'])(
  'a watch that falls silent %s its answer is renewed when a wait runs out',
  async (when) => {
    const { watch, lists, stream } = await startWatch();
    if (when === 'after') stream.flushHeaders();
    const seen = (waiting) => watch.until('pod-1', ({ pod }) => pod, waiting);
    await expect(withDeadline({ what: 'the pod', timeoutMs: 200 }, seen)).rejects.toThrow('Gave up');
    (await arrival(lists)).end(JSON.stringify({ items: [POD] }));
    expect(await seen(signal)).toEqual(POD);
  },
);
