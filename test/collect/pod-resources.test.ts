import { once } from 'node:events';
import { createServer } from 'node:http2';
import { connect } from 'node:net';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { expect, onTestFinished, test } from 'vitest';
import { listPodResources } from '../../src/collect/pod-resources.js';

const field = (number, ...parts) =>
  new BinaryWriter()
    .tag(number, WireType.LengthDelimited)
    .bytes(Buffer.concat(parts.map((part) => Buffer.from(part))))
    .finish();
const integer = (number, value) => new BinaryWriter().tag(number, WireType.Varint).int64(value).finish();

async function listFrom(answer, signal = new AbortController().signal) {
  const server = createServer().on('stream', (call) => answer(call.on('error', () => undefined).resume()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return listPodResources(connect(server.address().port, '127.0.0.1'), signal);
}

test('CPUs past 127, NUMA node 0 and fields of later releases are all read rightly', async () => {
  const topology = field(3, field(1), field(1, integer(1, 2)));
  const container = field(
    3,
    field(1, 'main'),
    field(2, field(1, 'a.example/b'), field(2, 'x'), field(2, 'y'), topology),
    field(3, [0x82, 0x01, 4]),
    field(4, field(1, 'memory'), integer(2, 2 ** 40), topology),
    field(99, 'new'),
  );
  const resources = await listFrom((call) => {
    call.respond({}, { waitForTrailers: true });
    call.on('wantTrailers', () => call.sendTrailers({ 'grpc-status': '0' }));
    const message = field(1, field(1, 'pod-2'), field(2, 'bench'), container);
    call.end(Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]));
  });
  expect(resources).toEqual([
    {
      namespace: 'bench',
      pod: 'pod-2',
      container: 'main',
      cpus: [4, 130],
      memoryNodes: [0, 2],
      devices: [{ resource: 'a.example/b', ids: ['x', 'y'], numaNodes: [0, 2] }],
    },
  ]);
});

test('a refusal, a hang-up and an abort are errors, and never an empty list', async () => {
  const refuse = (call) =>
    call.respond({ 'grpc-status': '8', 'grpc-message': 'rate limit' }, { endStream: true });
  await expect(listFrom(refuse)).rejects.toThrow('gRPC status 8: rate limit');
  await expect(listFrom((call) => call.session.destroy())).rejects.toThrow();
  await expect(listFrom(() => undefined, AbortSignal.timeout(50))).rejects.toThrow('aborted');
});
