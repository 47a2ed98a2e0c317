import { once } from 'node:events';
import { connect, type IncomingHttpHeaders } from 'node:http2';
import type { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import type { CpuSet } from '../base/cpuset.js';

export const POD_RESOURCES_SOCKET = '/var/lib/kubelet/pod-resources/kubelet.sock';
// A gRPC message follows a compression flag and a 32-bit length. The List request is empty.
const GRPC_PREFIX_BYTES = 5;

/** What the kubelet has assigned to one container. */
export interface ContainerResources {
  namespace: string;
  pod: string;
  container: string;
  /** Empty unless they are exclusive. */
  cpus: CpuSet;
  /** Empty unless the memory manager placed it. */
  memoryNodes: number[];
  devices: { resource: string; ids: string[]; numaNodes: number[] }[];
}

/** Calls the kubelet's v1.PodResourcesLister/List over a connection to its socket, which it then closes. */
export async function listPodResources(socket: Duplex, signal: AbortSignal): Promise<ContainerResources[]> {
  const session = connect('http://localhost', { createConnection: () => socket });
  try {
    const call = session.request(
      {
        ':method': 'POST',
        ':path': '/v1.PodResourcesLister/List',
        'content-type': 'application/grpc',
        te: 'trailers',
      },
      { signal },
    );
    // A call that fails at once has its status in the headers.
    let outcome: IncomingHttpHeaders = {};
    for (const event of ['response', 'trailers'])
      call.on(event, (headers: IncomingHttpHeaders) => (outcome = headers));
    session.on('error', (error: Error) => call.destroy(error));
    const [body] = await Promise.all([
      buffer(call.end(Buffer.alloc(GRPC_PREFIX_BYTES))),
      once(call, 'close'),
    ]);
    const { 'grpc-status': status, 'grpc-message': message } = outcome;
    if (status === '0') return decodePodResources(body.subarray(GRPC_PREFIX_BYTES));
    throw new Error(
      status
        ? `the kubelet answered gRPC status ${String(status)}: ${String(message)}`
        : 'the kubelet hung up',
    );
  } finally {
    session.destroy();
    socket.destroy();
  }
}

/** The field numbers are those of k8s.io/kubelet/pkg/apis/podresources/v1/api.proto. */
export function decodePodResources(response: Uint8Array): ContainerResources[] {
  const numaNodesOf = (holder: Message): number[] =>
    holder.messages(3).flatMap((topology) => topology.messages(1).map((node) => node.integers(1)[0] ?? 0));
  const sorted = (numbers: number[]): number[] => [...new Set(numbers)].sort((a, b) => a - b);
  return new Message(response).messages(1).flatMap((pod) =>
    pod.messages(3).map((container) => ({
      namespace: pod.text(2),
      pod: pod.text(1),
      container: container.text(1),
      cpus: sorted(container.integers(3)),
      memoryNodes: sorted(container.messages(4).flatMap(numaNodesOf)),
      devices: container.messages(2).map((device) => ({
        resource: device.text(1),
        ids: device.texts(2),
        numaNodes: sorted(numaNodesOf(device)),
      })),
    })),
  );
}

/** A protobuf message whose fields are read by number. */
class Message {
  readonly #fields: [number: number, value: number | Uint8Array][] = [];

  constructor(bytes: Uint8Array) {
    for (const reader = new BinaryReader(bytes); reader.pos < reader.len;) {
      const [number, type] = reader.tag();
      if (type === WireType.Varint) this.#fields.push([number, Number(reader.int64())]);
      else if (type === WireType.LengthDelimited) this.#fields.push([number, reader.bytes()]);
      else reader.skip(type, number);
    }
  }

  messages(number: number): Message[] {
    return this.#bytes(number).map((bytes) => new Message(bytes));
  }

  texts(number: number): string[] {
    return this.#bytes(number).map((bytes) => Buffer.from(bytes).toString());
  }

  text(number: number): string {
    return this.texts(number).at(-1) ?? '';
  }

  /** Packed or not. */
  integers(number: number): number[] {
    return this.#values(number).flatMap((value) => {
      if (typeof value === 'number') return [value];
      const packed: number[] = [];
      for (const reader = new BinaryReader(value); reader.pos < reader.len;)
        packed.push(Number(reader.int64()));
      return packed;
    });
  }

  #values(wanted: number): (number | Uint8Array)[] {
    return this.#fields.filter(([number]) => number === wanted).map(([, value]) => value);
  }

  #bytes(number: number): Uint8Array[] {
    return this.#values(number).filter((value) => typeof value !== 'number');
  }
}
