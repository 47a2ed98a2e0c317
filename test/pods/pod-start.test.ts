import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { PROBE_MARKER } from '../../src/pods/probe-record.js';
import { Pods } from '../../src/pods/pods.js';
import { planOf, podsIn } from '../support/plans.js';

const PLACEMENT = {
  kind: 'placement',
  cpus: '2-3',
  memory_nodes: '0',
  quota_cpus: 0,
  quota_period_ms: 100,
  seccomp: 0,
  age_s: 0,
};

test('a pod that the watch never shows Running is still reached, and pulls nothing', async () => {
  const created = [];
  const client = {
    text: async () => '',
    stream: async () => new PassThrough(),
    json: async (_, { body }) => (body ? created.push(body) && body : { items: [] }),
    attach: async (_, { stdin, stdout }) => {
      stdin.on('data', () => stdout.write(`${PROBE_MARKER}${JSON.stringify(PLACEMENT)}\n`));
      return { closed: new Promise(() => {}), close: () => {} };
    },
  };
  const watcher = { probeStarted: async () => {} };
  const pods = new Pods({ client, namespace: 'test', timeoutMs: 60_000, watcher });
  await pods.open(import.meta.filename);
  onTestFinished(() => pods.close());

  const [pod] = podsIn(await planOf({}));
  const image = { reference: 'x', archive: {}, config: { Entrypoint: ['/x'] } };
  const node = { name: 'node', images: { [pod.spec.containers[0].image]: image } };
  const { probes } = await pods.launch(pod, node, new AbortController().signal);
  expect((await probes.main.askPlacement()).cpus).toEqual([2, 3]);
  expect(created).toMatchObject([{ spec: { containers: [{ imagePullPolicy: 'Never' }] } }]);
});
