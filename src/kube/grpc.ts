import { once } from 'node:events';
import { connect, type ClientHttp2Session, type IncomingHttpHeaders } from 'node:http2';
import type { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { Message } from './protobuf.js';

// A message follows a compression flag and a 32-bit length.
const PREFIX_BYTES = 5;

/** Unary gRPC calls over one connection. */
export class GrpcClient {
  readonly #socket: Duplex;
  readonly #session: ClientHttp2Session;
  readonly #serverName: string;

  constructor(socket: Duplex, serverName: string) {
    this.#socket = socket;
    this.#serverName = serverName;
    this.#session = connect('http://localhost', { createConnection: () => socket });
    // Its calls fail with it, and say why.
    this.#session.on('error', () => undefined);
  }

  async call(method: string, request: Uint8Array, signal: AbortSignal): Promise<Message> {
    const call = this.#session.request(
      { ':method': 'POST', ':path': `/${method}`, 'content-type': 'application/grpc', te: 'trailers' },
      { signal },
    );
    // A call that fails at once has its status in the headers.
    let outcome: IncomingHttpHeaders = {};
    for (const event of ['response', 'trailers'])
      call.on(event, (headers: IncomingHttpHeaders) => (outcome = headers));
    const prefix = Buffer.alloc(PREFIX_BYTES);
    prefix.writeUInt32BE(request.length, 1);
    const [body] = await Promise.all([
      buffer(call.end(Buffer.concat([prefix, request]))),
      once(call, 'close'),
    ]);
    const { 'grpc-status': status, 'grpc-message': message } = outcome;
    if (status === '0') return new Message(body.subarray(PREFIX_BYTES));
    const event = status ? `answered gRPC status ${String(status)}: ${String(message)}` : 'hung up';
    throw new Error(`${this.#serverName} ${event}`);
  }

  close(): void {
    this.#session.destroy();
    this.#socket.destroy();
  }
}
