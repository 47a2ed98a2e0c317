import { readFile } from 'node:fs/promises';
import { packagePath } from '../base/package.js';
import { runOrThrow, type Host } from '../host/host.js';

/** A command that runs this line of shell with the functions of node/cgroups.sh. */
export async function withCgroupFunctions(line: string): Promise<string[]> {
  const functions = await readFile(packagePath('src/cluster/node/cgroups.sh'), 'utf8');
  return ['sh', '-c', `${functions}\n${line}`, 'sh'];
}

/** Runs one of those that only read. They need no root. */
export async function readCgroups(
  host: Pick<Host, 'run' | 'name'>,
  shellFunction: 'show_outside_limits' | 'show_room',
): Promise<string> {
  return runOrThrow(host, await withCgroupFunctions(shellFunction), `reading the limits of ${host.name}`);
}
