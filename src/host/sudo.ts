import { PROGRAM_MISSING, type Host } from './host.js';

export const SUDO = ['sudo', '--non-interactive'];
export const NEEDS_PASSWORD = 'needs a password';

const IGNORE_SIGNALS = "trap '' HUP INT QUIT TERM";
const OUTPUT_THROUGH_FIFO = [
  'folder=$(mktemp -d)',
  'mkfifo "$folder/output"',
  '{ cat "$folder/output" & }',
  'exec >"$folder/output"',
  'rm -r "$folder"',
];

/**
 * Leaves Ctrl-C to us while a command runs under sudo. With `use_pty`, sudo passes our signals on to the command.
 * It also takes the terminal, so that we get none, unless it sees a FIFO, and Node's pipes are sockets. A session of
 * its own would avoid both, but sudo remembers a password only within one session.
 */
export function shieldedFromTerminal(command: readonly string[]): readonly string[] {
  if (SUDO.some((word, position) => command[position] !== word)) return command;
  const after = (...steps: string[]): string[] => ['sh', '-ec', [...steps, 'exec "$@"'].join('; '), 'sh'];
  const asRoot = [...after(IGNORE_SIGNALS), ...command.slice(SUDO.length)];
  return [...after(IGNORE_SIGNALS, ...OUTPUT_THROUGH_FIFO), ...SUDO, ...asRoot];
}

/** Why sudo does not make this user root unasked, as a phrase to follow "sudo". Undefined when it does. */
export async function obstacleToSudo(host: Pick<Host, 'run'>): Promise<string | undefined> {
  const { exitCode, stderr } = await host.run([...SUDO, 'true'], { env: { LC_ALL: 'C' } });
  if (exitCode === 0) return undefined;
  if (exitCode === PROGRAM_MISSING) return 'is not installed';
  // In the words of sudo, and of sudo-rs.
  return /(password|authentication) is required/.test(stderr) ? NEEDS_PASSWORD : `refuses: ${stderr}`;
}
