import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { NodebenchError } from '../base/errors.js';
import { withDeadline } from '../base/waiting.js';
import { shellQuote } from './quote.js';
import { connectError } from './ssh-errors.js';

export interface SshAddress {
  /** An alias, or user@host. */
  destination: string;
  /** Extra arguments to ssh. */
  options: readonly string[];
}

export interface ConnectOptions {
  signal?: AbortSignal | undefined;
  /** Each end gives the other up after this long without a sign of life. */
  silenceSeconds?: number;
}

/** The one real connection, which every command shares. */
export interface SshConnection {
  /** Arguments that make ssh use this connection, and fail rather than open another. */
  sharingArguments: readonly string[];
  /** The process on the host that carries the connection, if the server is OpenSSH. */
  serverPid: string | undefined;
  /** Resolves once it has ended, with the error to give whoever still needed it. */
  ended: Promise<NodebenchError>;
  close(): Promise<void>;
}

const SILENCE_SECONDS = 90;
const BEATS_PER_SILENCE = 3;
const LOGIN_TIMEOUT_MS = 120_000;
const GREETING = /@nodebench-connected ?(\d*)$/;

// ssh keeps the first value of an option, so these overrule the user's configuration.
const REQUIRED_OPTIONS = [
  'BatchMode=yes',
  'ControlMaster=yes',
  'ControlPersist=no',
  'ClearAllForwardings=yes',
  'ForwardAgent=no',
  'ForwardX11=no',
  'RemoteCommand=none',
];

// Runs here, and outlives a harness that is killed: ssh ends when its stdin closes, and then the folder goes.
const HOLD_SCRIPT = 'trap : TERM; ssh "$@"; status=$?; rm -rf "$0"; exit $status';

// Runs on the host. By default sshd takes hours to notice a client that vanished, so when the heartbeats stop
// this ends the sshd process of our own connection, which closes the stdin of everything that we started.
const WATCHDOG_SCRIPT = `
server=; if grep -qs '^sshd' /proc/$PPID/comm; then server=$PPID; fi
echo "@nodebench-connected $server"
[ -n "$server" ] && command -v timeout >/dev/null || exec cat >/dev/null
while :; do timeout "$0" sh -c 'read -r beat' || { [ $? -ne 124 ] || kill "$server"; exit 0; }; done`;

export async function openConnection(
  { destination, options }: SshAddress,
  { signal, silenceSeconds = SILENCE_SECONDS }: ConnectOptions = {},
): Promise<SshConnection> {
  // Not $TMPDIR: a socket's path has room for about 100 bytes.
  const folder = await mkdtemp('/tmp/nodebench-ssh-');
  const socket = join(folder, 'socket');
  const beatSeconds = Math.ceil(silenceSeconds / BEATS_PER_SILENCE);
  const patience = [
    'ConnectTimeout=30',
    `ServerAliveInterval=${beatSeconds}`,
    `ServerAliveCountMax=${BEATS_PER_SILENCE - 1}`,
  ];
  const watchdog = shellQuote(['exec', 'sh', '-c', WATCHDOG_SCRIPT, `${silenceSeconds}`]);
  const settings = [...asOptions(REQUIRED_OPTIONS), ...options, ...asOptions(patience)];
  const args = ['-T', '-S', socket, ...settings, '--', destination, watchdog];
  // Detached, so that Ctrl-C reaches only the harness, which needs the connection to end the node.
  const master = execa('/bin/sh', ['-c', HOLD_SCRIPT, folder, ...args], {
    buffer: { stdout: false },
    detached: true,
    reject: false,
  });
  master.stdin.on('error', () => undefined);
  const heartbeat = setInterval(() => master.stdin.write('\n'), beatSeconds * 1000).unref();
  let running = true;
  const ended = master.then(({ stderr }) => {
    running = false;
    clearInterval(heartbeat);
    const lastLine = stderr.trim().split('\n').at(-1);
    return new NodebenchError('run', `The connection to ${destination} was lost. ${lastLine}`.trim(), {
      hint: `The node there stops by itself, within ${silenceSeconds} seconds.`,
    });
  });

  async function close(): Promise<void> {
    master.stdin.end();
    if (running) await execa('ssh', [...sharingArguments, '-O', 'exit', 'host'], { reject: false });
    await ended;
  }

  async function awaitGreeting(): Promise<string | undefined> {
    let chatter = '';
    for await (const line of createInterface({ input: master.stdout })) {
      const greeting = GREETING.exec(line);
      chatter += line.replace(GREETING, '');
      if (!greeting) continue;
      master.stdout.resume();
      if (chatter === '') return greeting[1] || undefined;
      throw new NodebenchError('run', `Logging in to ${destination} prints text: ${chatter.slice(0, 200)}`, {
        hint: "It would be taken for a command's output. Make the shell's start-up files silent when there is no terminal.",
      });
    }
    const { exitCode, stderr } = await master;
    throw connectError({ destination, options }, exitCode, stderr || chatter);
  }

  const sharingArguments = ['-F', '/dev/null', '-S', socket, '-o', 'ProxyCommand=false'];
  try {
    const deadline = { what: `${destination} to let us log in`, timeoutMs: LOGIN_TIMEOUT_MS, signal };
    return { sharingArguments, serverPid: await withDeadline(deadline, awaitGreeting), ended, close };
  } catch (error) {
    if (running) process.kill(-master.pid!, 'SIGTERM');
    await ended;
    throw error;
  }
}

function asOptions(settings: readonly string[]): string[] {
  return settings.flatMap((setting) => ['-o', setting]);
}
