import { descendantsOf, send, whileRunning } from '../processes.js';

/** The node's init forks a relay for each connection from the harness to the API server. Oldest first. */
export function relaysOf(run) {
  const inits = descendantsOf(run.pid).filter(({ name }) => name === 'init');
  const relays = inits.filter(({ parent }) => inits.some(({ pid }) => pid === parent));
  return relays.sort((a, b) => a.startTicks - b.startTicks || a.pid - b.pid);
}

/**
 * While a trial is measured, ends the watch and every idle connection, and spares the heartbeat's, which is the
 * oldest, and the newest ones, which are attached to its pods. Returns the relay of the watch that replaces it.
 */
export async function dropWatch(run, podCount) {
  const before = relaysOf(run);
  await send('SIGKILL', ...before.slice(1, -podCount));
  return whileRunning(run, () => relaysOf(run).find(({ pid }) => !before.some((old) => old.pid === pid)));
}
