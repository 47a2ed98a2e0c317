import { PROGRAM_MISSING, type CommandOptions } from '../../host/host.js';
import { localHost } from '../../host/local.js';
import type { BinaryOptions } from './binary.js';
import type { Component } from './components.js';

export interface Source {
  name: string;
  /**
   * Unpacks the component anywhere below the empty folder and returns its version.
   * Undefined when the source does not apply to this component or machine; throws when it tried and failed.
   */
  unpack(component: Component, folder: string, options: BinaryOptions): Promise<string | undefined>;
}

const PACKAGE_TOOL_TIMEOUT_MS = 10 * 60 * 1000;

/** A package manager's output, or undefined when the machine does not have it. */
export async function runPackageTool(
  command: readonly string[],
  options: CommandOptions,
): Promise<string | undefined> {
  const { exitCode, stdout, stderr } = await localHost.run(command, {
    timeoutMs: PACKAGE_TOOL_TIMEOUT_MS,
    ...options,
  });
  if (exitCode === PROGRAM_MISSING) return undefined;
  if (exitCode === 0) return stdout;
  const lastLines = (stderr.trim() || stdout.trim()).split('\n').slice(-3);
  throw new Error(`${command[0]} exited with ${exitCode}: ${lastLines.map((line) => line.trim()).join(' ')}`);
}
