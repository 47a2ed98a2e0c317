import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { PROBE_MARKER } from '../../src/pods/probe-record.js';
import { podRequest } from '../../src/plan/cases.js';
import { Pods } from '../../src/pods/pods.js';
import { planOf } from '../support/plans.js';

const PLACEMENT = { kind: 'placement', cpus: '2-3', memory_nodes: '0', quota_cpus: 0, age_s: 0 };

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

  const request = podRequest((await planOf({})).cells[0].pod);
  const runnable = { command: ['/x'], env: {}, image: { reference: 'x', archive: {} } };
  const { probe } = await pods.launch('node', request, runnable, new AbortController().signal);
  expect((await probe.askPlacement()).cpus).toEqual([2, 3]);
  expect(created).toMatchObject([{ spec: { containers: [{ imagePullPolicy: 'Never' }] } }]);
});
