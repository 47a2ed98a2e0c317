import type { ProfiledProgram } from '../result/profile.js';
import { CONTAINERD_DEBUG_SOCKET, NODE_NAME } from './layout.js';
import { openRelay, type Relayed, type RelayRoute } from './relay.js';

const KUBELET_PORT = 10250;

/** A connection of its own to the HTTP server at which this daemon answers /debug/pprof/. */
export async function connectToDebugServer(
  route: RelayRoute,
  program: ProfiledProgram,
  signal: AbortSignal,
): Promise<Relayed> {
  if (program === 'containerd') return openRelay(route, CONTAINERD_DEBUG_SOCKET, signal);
  const relayed = await openRelay(route, KUBELET_PORT, signal);
  return { ...relayed, socket: await route.client.secure(relayed.socket, NODE_NAME) };
}
