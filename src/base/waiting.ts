import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration } from './duration.js';
import { NodebenchError } from './errors.js';

export class DeadlineError extends NodebenchError {
  constructor(what: string, timeoutMs: number) {
    super('run', `Gave up after ${formatDuration(timeoutMs)} waiting for ${what}.`, {
      hint: 'On a slow machine, raise `timeouts` in the job.',
    });
  }
}

export interface Deadline {
  /** Completes "waiting for ...". */
  what: string;
  timeoutMs: number;
  signal?: AbortSignal | undefined;
}

/** Rejects at the deadline or on abort, even if `work` ignores the signal that it is given. */
export async function withDeadline<T>(
  { what, timeoutMs, signal }: Deadline,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const controller = new AbortController();
  const relayAbort = (): void => controller.abort(signal?.reason);
  signal?.addEventListener('abort', relayAbort);
  const timer = setTimeout(() => controller.abort(new DeadlineError(what, timeoutMs)), timeoutMs);
  const aborted = new Promise<never>((_, reject) => {
    controller.signal.addEventListener('abort', () => reject(controller.signal.reason));
  });
  try {
    return await Promise.race([aborted, work(controller.signal)]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', relayAbort);
    controller.abort();
  }
}

/** Repeats `attempt` until it gives a value. */
export function pollUntil<T>(
  deadline: Deadline & { intervalMs: number },
  attempt: () => Promise<T | undefined | false>,
): Promise<T> {
  return withDeadline(deadline, async (signal) => {
    for (;;) {
      const value = await attempt();
      if (value !== undefined && value !== false) return value;
      await sleep(deadline.intervalMs, undefined, { signal });
    }
  });
}

export interface Deferred<T> {
  promise: Promise<T>;
  resolve: (value: T) => void;
  reject: (reason: unknown) => void;
}

/** Promise.withResolvers, which Node 20 lacks. Rejecting it is harmless when nobody waits. */
export function deferred<T>(): Deferred<T> {
  let settlers!: Omit<Deferred<T>, 'promise'>;
  const promise = new Promise<T>((resolve, reject) => (settlers = { resolve, reject }));
  promise.catch(() => undefined);
  return { promise, ...settlers };
}

/** Throws the first failure, but only once none is still at work. */
export async function allEnded<T>(steps: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(steps);
  return Promise.all(steps);
}
