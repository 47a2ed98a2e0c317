import { basename } from 'node:path';
import { NODE_DISK } from '../../cluster/layout.js';
import type { NodeShell } from '../../cluster/node-shell.js';
import { podsOf, type Experiment } from '../../experiment/experiment.js';

// /tmp is in memory on many systems. node/outside.sh removes the folder, and so does `cleanup`.
const MOUNT = 'mkdir -m 0700 "/var/tmp/$1" && mkdir "$2" && mount --bind "/var/tmp/$1" "$2"';
// Written out now, so that it does not fall in the next trial.
const EMPTY = 'rm -rf "$@" && mkdir -m 1777 "$@" && sync --file-system "$1"';

/** Gives the node a folder of the host's disk, if any pod needs one. Resolves with the step that empties it. */
export async function mountDisk(
  shell: NodeShell,
  experiment: Experiment,
): Promise<(() => Promise<unknown>) | undefined> {
  const volumes = experiment.variants
    .flatMap(({ name }) => podsOf(experiment, name))
    .flatMap(({ spec }) => spec.volumes ?? []);
  const folders = [...new Set(volumes.flatMap(({ hostPath }) => hostPath?.path ?? []))].filter(
    (path) => path === `${NODE_DISK}/${basename(path)}` && !basename(path).startsWith('.'),
  );
  if (folders.length === 0) return undefined;
  const empty = (): Promise<string> => shell.call('sh', '-c', EMPTY, 'sh', ...folders);
  await shell.call('sh', '-c', MOUNT, 'sh', basename(shell.folder), NODE_DISK);
  await empty();
  return empty;
}
