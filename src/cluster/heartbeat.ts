import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration } from '../base/duration.js';
import { messageOf, NodebenchError } from '../base/errors.js';
import { withDeadline } from '../base/waiting.js';
import type { KubeClient } from '../kube/client.js';

// Counted in beats and not by the clock, so that a harness which was itself suspended blames nobody.
const MISSED_BEATS = 4;
const SHORTEST_BEAT_MS = 5000;
const BEATS_IN_A_TIMEOUT = 24;

/** 5 s, or longer where the job says that its machine is slow. */
export function beatFor(nodeTimeoutMs: number): number {
  return Math.max(SHORTEST_BEAT_MS, nodeTimeoutMs / BEATS_IN_A_TIMEOUT);
}

/**
 * Resolves with an error once the API server or its etcd hangs, and with nothing once `signal` aborts. A trial would
 * notice only at its workload's timeout, since all that it hears comes through that server.
 */
export async function awaitHang(
  client: Pick<KubeClient, 'text'>,
  beatMs: number,
  signal: AbortSignal,
  isFrozen: () => boolean = () => false,
): Promise<NodebenchError | undefined> {
  const deadline = { what: 'an answer', timeoutMs: beatMs, signal };
  for (let missed = 0; !signal.aborted;) {
    const nextBeat = sleep(beatMs, undefined, { signal, ref: false }).catch(() => undefined);
    try {
      if (!isFrozen()) await withDeadline(deadline, (asking) => client.text('/livez', { signal: asking }));
      missed = 0;
    } catch (cause) {
      if (!isFrozen() && ++missed === MISSED_BEATS && !signal.aborted) return hangError(beatMs, cause);
    }
    await nextBeat;
  }
  return undefined;
}

function hangError(beatMs: number, cause: unknown): NodebenchError {
  // /livez lists all its checks, and marks those that failed.
  const reason =
    messageOf(cause)
      .match(/(?<=\[-\])\S+ failed/g)
      ?.join(', ') ?? messageOf(cause);
  return new NodebenchError(
    'run',
    `The API server failed ${MISSED_BEATS} checks in a row, ${formatDuration(beatMs)} apart: ${reason}`,
    { hint: 'Its log is under logs/ in the result set. On a slow machine, raise `timeouts.node`.', cause },
  );
}
