import type { Socket } from 'node:net';
import { Client } from 'undici';
import { messageOf } from '../base/errors.js';
import { withDeadline } from '../base/waiting.js';
import type { Relayed } from '../cluster/relay.js';
import { parseCpuProfile, PROFILED_PROGRAMS, type ProfiledProgram } from '../result/profile.js';
import type { Collector, Scene } from './collector.js';

// Older kubelets refuse a profile as long as their write timeout of four hours.
const LONGEST_SECONDS = 4 * 3600 - 60;
const TIMEOUT_MS = 30_000;

/** Profiles both daemons for as long as the measured work takes. A failure leaves the trial valid, with a warning. */
export const profileCollector: Collector = {
  window: 'work',
  async start(scene, closed) {
    const finishes = await Promise.all(PROFILED_PROGRAMS.map((program) => follow(program, scene, closed)));
    return async () => {
      await Promise.all(finishes.map((finish) => finish()));
    };
  },
};

async function follow(
  program: ProfiledProgram,
  { node, evidence, signal }: Scene,
  closed: AbortSignal,
): Promise<() => Promise<void>> {
  const attempt = <T>(step: (waiting: AbortSignal) => Promise<T>): Promise<T | undefined> =>
    withDeadline({ what: program, timeoutMs: TIMEOUT_MS, signal }, step).catch((error: unknown) => {
      const message = `${program} was not profiled: ${messageOf(error)}`;
      evidence.warnings.push({ code: `no-${program}-profile`, message });
      return undefined;
    });
  const stop = await attempt(async (waiting) =>
    startProfile(await node.cluster!.connectToDebugServer!(program, waiting), closed),
  );
  return async () => {
    const bytes = stop && (await attempt(stop));
    if (bytes) evidence.files[`${program}.pprof`] = bytes;
  };
}

/**
 * Go's endpoint wants whole seconds in advance, but ends early when the client stops sending, and still writes what
 * it has. So this asks for hours, and resolves with the step that ends the profile.
 */
async function startProfile(connection: Relayed, closed: AbortSignal): Promise<() => Promise<Uint8Array>> {
  const unused = [connection.socket as Socket];
  const client = new Client('http://localhost', {
    pipelining: 2,
    headersTimeout: 0,
    connect(_options, connected) {
      const socket = unused.pop();
      queueMicrotask(() => (socket ? connected(null, socket) : connected(new Error('it hung up'), null)));
    },
  });
  const hangUp = (): void => void client.destroy();
  closed.addEventListener('abort', hangUp);
  // The server turns to the second request as it answers the first, which is the only sign that profiling has begun.
  const begun = get(client, '/debug/pprof/cmdline');
  const profile = get(client, `/debug/pprof/profile?seconds=${LONGEST_SECONDS}`);
  let isOver = false;
  const markOver = (): void => void (isOver = true);
  profile.then(markOver, markOver);
  await begun;
  return async () => {
    const endedEarly = isOver;
    if (!endedEarly) await connection.halfClose();
    const bytes = await profile;
    if (endedEarly) throw new Error('the profile ended before the work did');
    parseCpuProfile(bytes);
    return bytes;
  };
}

async function get(client: Client, path: string): Promise<Uint8Array> {
  const { statusCode, body } = await client.request({ method: 'GET', path });
  if (statusCode !== 200) throw new Error(`it answered ${statusCode}: ${(await body.text()).trim()}`);
  return new Uint8Array(await body.arrayBuffer());
}
