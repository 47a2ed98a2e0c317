import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { deferred } from '../../src/base/waiting.js';
import { Pods } from '../../src/pods/pods.js';
import { planOf, podsIn } from '../support/plans.js';

const { signal } = new AbortController();
const IMAGE = { reference: 'x', archive: {}, config: { Entrypoint: ['/x'] } };
const nodeFor = ({ spec }) => ({ name: 'node', images: { [spec.containers[0].image]: IMAGE } });
const IDLE = { spec: { containers: [{ name: 'main', image: 'pause' }] }, probed: {} };

/** Stands in for an API server, to stage faults that a real one will not show on demand. */
async function openPods(timeoutMs = 60_000, delay?) {
  const server = { created: [], pods: new Map(), watch: undefined };
  const client = {
    text: async () => '',
    remove: async () => {},
    stream: async () => {
      if (delay) await delay;
      return (server.watch = new PassThrough());
    },
    json: async (_, { body }) =>
      body ? server.created.push(body) && body : { items: [...server.pods.values()] },
  };
  const pods = new Pods({ client, namespace: 'test', timeoutMs });
  await pods.open(import.meta.filename);
  onTestFinished(() => pods.close());
  const announce = (type, status) =>
    server.watch.write(`${JSON.stringify({ type, object: { metadata: { name: 'pod-1' }, status } })}\n`);
  return { pods, server, announce };
}

test("a pod is one Guaranteed container, and a rejection gives the pod's own reason without a retry", async () => {
  const { pods, server, announce } = await openPods();
  const plan = await planOf({});
  const [pod] = podsIn(plan);
  const launch = pods.launch(pod, nodeFor(pod), signal);
  const containerStatuses = [{ state: { terminated: { reason: 'ContainerStatusUnknown', exitCode: 137 } } }];
  announce('MODIFIED', {
    phase: 'Failed',
    reason: 'SMTAlignmentError',
    message: 'not whole cores',
    containerStatuses,
  });
  await expect(launch).rejects.toMatchObject({
    status: 'rejected',
    message: 'SMTAlignmentError: not whole cores',
  });

  expect(server.created).toHaveLength(1);
  const { containers, initContainers, resources, restartPolicy } = server.created[0].spec;
  expect([containers.length, initContainers, resources, restartPolicy]).toEqual([
    1,
    undefined,
    undefined,
    'Never',
  ]);
  expect(containers[0].resources.limits).toEqual({
    cpu: '2000m',
    memory: `${plan.loaded.listed[0].workload.memoryBytes}`,
  });
  expect(containers[0].resources.requests).toEqual(containers[0].resources.limits);
});

test('a start that happened while the watch was down is found, and its time is not trusted', async () => {
  const { pods, server } = await openPods();
  const start = pods.launch(IDLE, nodeFor(IDLE), signal);
  server.pods.set('pod-1', { metadata: { name: 'pod-1' }, status: { phase: 'Running' } });
  server.watch.destroy(new Error('connection reset'));
  await expect(start).rejects.toMatchObject({
    status: 'invalid',
    message: expect.stringContaining('watch on pods dropped'),
  });
});

test('a start that a slowly opening watch replays is not trusted', async () => {
  const opening = deferred();
  const { pods, server, announce } = await openPods(60_000, opening.promise);
  const start = pods.launch(IDLE, nodeFor(IDLE), signal);
  opening.resolve(undefined);
  await expect.poll(() => server.watch).toBeDefined();
  announce('MODIFIED', { phase: 'Running' });
  await expect(start).rejects.toMatchObject({ status: 'invalid' });
});

test('the next trial waits for a pod that is slow to go', async () => {
  const { pods, announce } = await openPods();
  announce('MODIFIED', { phase: 'Running' });
  await pods.launch(IDLE, nodeFor(IDLE), signal);
  const removal = pods.removeAll(signal).then(() => 'gone');
  expect(await Promise.race([removal, new Promise((resolve) => setTimeout(resolve, 50, 'waiting'))])).toBe(
    'waiting',
  );
  announce('DELETED', {});
  expect(await removal).toBe('gone');
});

test('a pod that never goes ends the wait with an error', async () => {
  const { pods, announce } = await openPods(500);
  announce('MODIFIED', { phase: 'Running' });
  await pods.launch(IDLE, nodeFor(IDLE), signal);
  await expect(pods.removeAll(signal)).rejects.toThrow("waiting for the last trial's containers to go");
});
