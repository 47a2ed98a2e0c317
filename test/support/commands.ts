import { vi } from 'vitest';
import { runProgram } from '../../src/cli/program.js';

/** Runs the CLI in this process with these commands, and returns what a shell would see. */
export async function runCommands(commands, args) {
  const output = { stdout: '', stderr: '' };
  const spies = ['stdout', 'stderr'].flatMap((name) => [
    vi.spyOn(process[name], 'on').mockReturnThis(),
    vi.spyOn(process[name], 'write').mockImplementation((text) => Boolean((output[name] += String(text)))),
  ]);
  try {
    await runProgram(commands, args);
    return { ...output, exitCode: process.exitCode ?? 0 };
  } finally {
    for (const spy of spies) spy.mockRestore();
    process.exitCode = undefined;
  }
}
