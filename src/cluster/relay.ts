import type { Duplex } from 'node:stream';
import { NodebenchError } from '../base/errors.js';
import type { KubeClient } from '../kube/client.js';
import { NODE_ADDRESS, NODE_NAME, nodeFile } from './layout.js';
import type { NodeShell } from './node-shell.js';

export interface Relayed {
  socket: Duplex;
  /** Tells the far end that we will send no more. Ending `socket` would lose its answer in the API server's proxy. */
  halfClose(): Promise<unknown>;
}

export interface RelayRoute {
  shell: NodeShell;
  client: KubeClient;
}

/** Connects to a Unix socket or a TCP port of the node, through node/relay.c and the API server's node proxy. */
export async function openRelay(
  { shell, client }: RelayRoute,
  target: string | number,
  signal: AbortSignal,
): Promise<Relayed> {
  const { exitCode, stdout } = await shell.run([nodeFile('relay'), NODE_ADDRESS, String(target)]);
  if (exitCode !== 0) throw new NodebenchError('run', `Cannot connect to ${stdout}`);
  const [port, pid] = stdout.trim().split(' ');
  return {
    socket: await client.upgrade(`/api/v1/nodes/${NODE_NAME}:${port}/proxy/`, signal),
    halfClose: () => shell.call('kill', '-USR1', pid!),
  };
}
