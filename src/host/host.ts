import type { Readable, Writable } from 'node:stream';
import { NodebenchError } from '../base/errors.js';

/** The exit code for a program that is not installed, as shells give it. */
export const PROGRAM_MISSING = 127;

export interface CommandOptions {
  cwd?: string;
  env?: Record<string, string>;
  input?: string | Uint8Array;
  signal?: AbortSignal;
  timeoutMs?: number;
}

export interface CommandResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** A command that runs until its stdin closes. */
export interface RunningCommand {
  stdin: Writable;
  stdout: Readable;
  ended: Promise<Omit<CommandResult, 'stdout'>>;
}

export interface LocalFile {
  path: string;
  digest: string;
}

/** A machine that runs commands. */
export interface Host {
  /** How messages name it. */
  readonly name: string;
  /** Resolves for any exit code. */
  run(command: readonly string[], options?: CommandOptions): Promise<CommandResult>;
  start(command: readonly string[]): RunningCommand;
  /** Makes a file of this machine available on the host, and returns its path there. */
  provide(file: LocalFile, signal?: AbortSignal): Promise<string>;
  /** Returns a loopback port here that leads to a loopback port there. */
  forward(port: number): Promise<number>;
  /** The words that run a command as root without asking anything. Throws when there are none. */
  rootPrefix(): Promise<readonly string[]>;
}

/** Returns stdout. `doing` completes "Failed while ...". */
export async function runOrThrow(
  host: Pick<Host, 'run'>,
  command: readonly string[],
  doing: string,
  options?: CommandOptions,
): Promise<string> {
  const { exitCode, stdout, stderr } = await host.run(command, options);
  if (exitCode === 0) return stdout;
  const output = (stderr.trim() || stdout.trim()).split('\n').slice(-20).join('\n');
  throw new NodebenchError('run', `Failed while ${doing}: ${command[0]} exited with ${exitCode}.\n${output}`);
}
