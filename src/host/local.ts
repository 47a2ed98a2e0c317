import { execa } from 'execa';
import { NodebenchError } from '../base/errors.js';
import {
  PROGRAM_MISSING,
  type CommandOptions,
  type CommandResult,
  type Host,
  type RunningCommand,
} from './host.js';
import { NEEDS_PASSWORD, obstacleToSudo, shieldedFromTerminal, SUDO } from './sudo.js';

export const localHost: Host = {
  name: 'this machine',
  run,
  start,
  provide: ({ path }) => Promise.resolve(path),
  forward: (port) => Promise.resolve(port),
  rootPrefix,
};

async function run(
  [program = '', ...args]: readonly string[],
  options: CommandOptions = {},
): Promise<CommandResult> {
  const { cwd, env, input = '', signal, timeoutMs } = options;
  const result = await execa(program, args, {
    cwd,
    env,
    input,
    cancelSignal: signal,
    timeout: timeoutMs,
    reject: false,
  });
  signal?.throwIfAborted();
  return {
    exitCode: exitCodeOf(result),
    stdout: result.stdout ?? '',
    stderr: result.stderr || (result.exitCode === undefined ? (result.shortMessage ?? '') : ''),
  };
}

function start(command: readonly string[]): RunningCommand {
  const [program = '', ...args] = shieldedFromTerminal(command);
  // No clean-up signal: the command sees its stdin close when we die, and then tidies up in its own time.
  const child = execa(program, args, { buffer: { stdout: false }, reject: false, cleanup: false });
  return {
    stdin: child.stdin,
    stdout: child.stdout,
    ended: child.then((result) => ({ exitCode: exitCodeOf(result), stderr: result.stderr ?? '' })),
  };
}

function exitCodeOf({ exitCode, code }: { exitCode?: number; code?: string }): number {
  return exitCode ?? (code === 'ENOENT' ? PROGRAM_MISSING : 1);
}

async function rootPrefix(): Promise<readonly string[]> {
  if (process.getuid?.() === 0) return [];
  const obstacle = await obstacleToSudo(localHost);
  if (!obstacle) return SUDO;
  if (obstacle === NEEDS_PASSWORD && process.stdin.isTTY) {
    const asked = await execa('sudo', ['--validate', '--prompt', 'The node needs root. Password for %p: '], {
      stdio: 'inherit',
      reject: false,
    });
    if (!asked.failed) return SUDO;
  }
  throw new NodebenchError('run', `The node needs root, and sudo ${obstacle}.`, {
    hint: 'Run from a terminal where sudo can ask, allow sudo without a password, or run as root.',
  });
}
