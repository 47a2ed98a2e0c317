import { once } from 'node:events';
import { onTestFinished } from 'vitest';

/** Has a TCP or HTTP server listen on loopback for the length of the test. Resolves with its port. */
export async function portOf(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections?.());
  return server.address().port;
}
