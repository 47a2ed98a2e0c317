import { readFile } from 'node:fs/promises';
import { messageOf } from '../base/errors.js';
import { packagePath } from '../base/package.js';
import type { Warning } from '../base/warning.js';
import { runOrThrow, type Host } from '../host/host.js';
import { withCgroupFunctions } from './cgroup-script.js';
import { NODE_PREFIX } from './layout.js';

const PLACES = ['/tmp', '/sys/fs/cgroup'];

export interface NodeTrace {
  /** Of its folder, its cgroups and its systemd scope. */
  name: string;
  /** `live` also covers a node that may be starting. `foreign` is another user's. */
  state: 'dead' | 'live' | 'foreign';
}

/** Every embedded node with a folder or a cgroup on the host. Changes nothing and needs no root. */
export async function findNodes(host: Host): Promise<NodeTrace[]> {
  const listing = await runOrThrow(
    host,
    await call('list_nodes', NODE_PREFIX),
    `looking for nodes on ${host.name}`,
  );
  return [...listing.matchAll(/^(dead|live|foreign) (\S+)$/gm)].map(([, state, name = '']) => ({
    name,
    state: state as NodeTrace['state'],
  }));
}

/** Only for a node found dead. Names are never reused, so it cannot have come back. */
export async function removeNode(host: Host, name: string): Promise<void> {
  const command = [...(await host.rootPrefix()), ...(await call('remove_node', name))];
  await runOrThrow(host, command, `removing ${name} from ${host.name}`);
}

/** Tidies up before a run. What cannot be removed is a warning, since a new node needs none of it. */
export async function removeDeadNodes(
  host: Host,
  reporter: { onProgress: (message: string) => void; onWarning: (warning: Warning) => void },
): Promise<void> {
  for (const { name, state } of await findNodes(host)) {
    if (state !== 'dead') continue;
    try {
      await removeNode(host, name);
      reporter.onProgress(`Removed ${name}, which a killed run left on ${host.name}`);
    } catch (error) {
      reporter.onWarning({ code: 'leftover', message: `A killed run left ${name}. ${messageOf(error)}` });
    }
  }
}

async function call(shellFunction: string, argument: string): Promise<string[]> {
  const functions = await readFile(packagePath('src/cluster/node/leftovers.sh'), 'utf8');
  return [...(await withCgroupFunctions(`${functions}\n${shellFunction} "$@"`)), ...PLACES, argument];
}
