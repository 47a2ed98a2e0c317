import { Command, CommanderError } from 'commander';
import { hasErrno, messageOf, NodebenchError } from '../base/errors.js';
import { packageVersion } from '../base/package.js';
import { EXIT, printNote } from './output.js';

const LINGER_MS = 5000;

/** Runs one command. An action reports any other outcome than success through `process.exitCode`. */
export async function runProgram(commands: readonly Command[], args: readonly string[]): Promise<void> {
  const program = new Command('nodebench')
    .description('Measures whether a node feature, kubelet patch or release changes workload performance.')
    .version(packageVersion())
    .exitOverride()
    .addHelpText(
      'after',
      '\nExamples:\n  nodebench run quick\n  nodebench init job && nodebench plan job.yaml',
    );
  for (const command of commands) program.addCommand(command.exitOverride());
  // A reader that has gone away must not cut a teardown short.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', reportUnlessReaderLeft);
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    const exitCode = reportError(error);
    process.exitCode ??= exitCode;
  }
}

/** A process that we gave up waiting for, such as a node that will not stop, would otherwise keep us alive for ever. */
export async function exitSoon(): Promise<void> {
  // A pager may take its time.
  for (const stream of [process.stdout, process.stderr]) await new Promise((done) => stream.write('', done));
  setTimeout(() => process.exit(), LINGER_MS).unref();
}

function reportUnlessReaderLeft(error: Error): void {
  if (!hasErrno(error, 'EPIPE') && !hasErrno(error, 'EIO')) process.exitCode ??= reportError(error);
}

function reportError(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.input;
  printNote(`error: ${messageOf(error)}`);
  if (process.env.NODEBENCH_DEBUG && error instanceof Error) printNote(error.stack ?? '');
  if (!(error instanceof NodebenchError)) return EXIT.run;
  if (error.hint) printNote(error.hint);
  return EXIT[error.code];
}
