import type { ClientRequest } from 'node:http';
import { Duplex, PassThrough, Writable } from 'node:stream';
import { PortForward, type KubeConfig } from '@kubernetes/client-node';

/** Sends a request that asks for an upgrade, and resolves with the connection once the far end agrees. */
export function awaitUpgrade(pending: ClientRequest): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    pending.on('upgrade', (_response, socket, head) => {
      socket.unshift(head);
      resolve(socket);
    });
    pending.on('response', ({ statusCode }) =>
      pending.destroy(new Error(`The API server answered ${statusCode}.`)),
    );
    pending.on('error', reject).end();
  });
}

/** A connection to a port on the pod's own loopback. */
export async function forwardPort(
  config: KubeConfig,
  { namespace, pod }: { namespace: string; pod: string },
  port: number,
): Promise<Duplex> {
  const [received, sent] = [new PassThrough(), new PassThrough()];
  // Not Duplex.from: when a TLS socket closes it, that one raises an error which nobody can catch.
  const connection = new Duplex({
    read: () => received.resume(),
    write: (chunk, _encoding, done) => sent.write(chunk, done),
  }).on('error', () => undefined);
  received.on('data', (chunk) => connection.push(chunk)).on('end', () => connection.push(null));
  const complaints = new Writable({
    write(chunk: Buffer, _encoding, done) {
      // The runtime's message names the sandbox by its ID, more than once, before it gives the cause.
      const cause = chunk
        .toString()
        .replace(/^.*[\da-f]{64}\W*/s, '')
        .trim();
      if (cause) connection.destroy(new Error(`port-forward to port ${port} failed: ${cause}`));
      done();
    },
  });
  const socket = await new PortForward(config)
    .portForward(namespace, pod, [port], received, complaints, sent)
    .catch(({ message }: { message: string }) =>
      Promise.reject(new Error(`port-forward failed: ${message}`)),
    );
  if (typeof socket === 'function') throw new Error('port-forward gave no connection');
  socket.on('close', () => received.end());
  return connection.on('close', () => socket.terminate());
}
