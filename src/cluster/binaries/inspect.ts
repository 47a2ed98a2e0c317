import { open, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandResult } from '../../host/host.js';
import { localHost } from '../../host/local.js';
import { runsHere, type Architecture, type BinaryOptions } from './binary.js';

const ELF_MACHINES: Record<number, Architecture> = { 62: 'amd64', 183: 'arm64' };
const VERSION = String.raw`\d+\.\d+\.\d+(?:[-+][\w.+-]*\w)?`;
const BUSY = { tries: 40, pauseMs: 50 };

export const UNKNOWN_VERSION = 'unknown';

/** Throws, with a phrase to follow the file's name, unless Linux on this architecture could start it. */
export async function checkProgram(path: string, architecture: Architecture): Promise<void> {
  const header = Buffer.alloc(20);
  const file = await open(path);
  await file.read(header).finally(() => file.close());
  if (header.toString('latin1', 0, 2) === '#!') return;
  if (header.toString('latin1', 0, 4) !== '\x7fELF') throw new Error('is not a Linux program');
  const builtFor = ELF_MACHINES[header.readUInt16LE(18)] ?? 'another architecture';
  if (builtFor !== architecture) throw new Error(`is built for ${builtFor}, but the node is ${architecture}`);
}

/** Asks the program where it can run. Throws, with a phrase to follow the file's name, when it does not start. */
export async function readVersion(
  name: string,
  path: string,
  { architecture, signal }: BinaryOptions,
): Promise<string> {
  if (!runsHere(architecture)) return name.startsWith('kube') ? stampedVersion(path) : UNKNOWN_VERSION;
  const ask = (): Promise<CommandResult> =>
    localHost.run([path, ...versionArguments(name)], {
      // As in the node, a program's own libraries lie beside it.
      env: { LD_LIBRARY_PATH: dirname(path) },
      signal,
      timeoutMs: 60_000,
    });
  let result = await ask();
  // A process that we forked while copying the file holds it open for writing, for a moment.
  for (let tries = 1; tries < BUSY.tries && result.stderr.includes('ETXTBSY'); tries++) {
    await sleep(BUSY.pauseMs, undefined, { signal });
    result = await ask();
  }
  const { exitCode, stdout, stderr } = result;
  if (exitCode !== 0)
    throw new Error(`does not run (exit code ${exitCode}): ${stderr.trim().split('\n')[0]}`);
  // Later lines give the versions of Go, libraries and protocols.
  const [firstLine = ''] = (stdout || stderr).trim().split('\n');
  return new RegExp(`${VERSION}|(?<=^crun version )\\S+`).exec(firstLine)?.[0] ?? UNKNOWN_VERSION;
}

function versionArguments(name: string): string[] {
  if (name === 'kubectl') return ['version', '--client'];
  // CNI plugins ignore arguments, and print their version when no CNI command is set.
  return name.startsWith('containerd-shim') ? ['-v'] : ['--version'];
}

/** Go's linker stores each `-X` value between NUL bytes, whereas literals in the source run together. */
async function stampedVersion(path: string): Promise<string> {
  const content = await readFile(path, 'latin1');
  const stamps = content.matchAll(new RegExp(String.raw`\0v(?=1\.)(${VERSION})(?=\0)`, 'g'));
  const [version, ...others] = new Set(Array.from(stamps, (stamp) => stamp[1]));
  return version && others.length === 0 ? version : UNKNOWN_VERSION;
}
