import { readFile } from 'node:fs/promises';
import { packagePath } from '../base/package.js';
import { runOrThrow, type Host } from '../host/host.js';

/** Runs one of the functions in node/cgroups.sh that only read. They need no root. */
export async function readCgroups(
  host: Pick<Host, 'run' | 'name'>,
  shellFunction: 'show_outside_limits' | 'show_room',
): Promise<string> {
  const script = `${await readFile(packagePath('src/cluster/node/cgroups.sh'), 'utf8')}\n${shellFunction}`;
  return runOrThrow(host, ['sh', '-c', script], `reading the limits of ${host.name}`);
}
