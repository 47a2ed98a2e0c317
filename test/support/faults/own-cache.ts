import { mkdirSync, readdirSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { cacheRoot } from '../../../src/base/cache.js';
import { resolveKubernetesBinary, resolveNodeBinaries } from '../../../src/cluster/binaries/resolve.js';
import { DEFAULT_KUBERNETES } from '../../../src/job/schema.js';
import { folderWith } from '../folder.js';
import { BINARY_OPTIONS } from '../kubelets.js';

/** A cache that a test may damage. It is empty, but for links to the node's programs, which are slow to fetch. */
export async function cacheWithBinaries({ except = [] } = {}) {
  await resolveNodeBinaries(BINARY_OPTIONS);
  for (const name of ['kubelet', 'kube-apiserver'])
    await resolveKubernetesBinary(name, DEFAULT_KUBERNETES, BINARY_OPTIONS);
  const cache = folderWith();
  const binaries = join('binaries', BINARY_OPTIONS.architecture);
  mkdirSync(join(cache, binaries), { recursive: true });
  for (const name of readdirSync(join(cacheRoot(), binaries))) {
    if (![...except, 'own'].includes(name))
      symlinkSync(join(cacheRoot(), binaries, name), join(cache, binaries, name));
  }
  return cache;
}

/** Cuts every file of every entry in half, as a broken copy of a cache has them. Follows no link. */
export function halveEntries(folder, isContent = false) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return halveEntries(path, isContent || entry.name === 'files');
    if (!entry.isFile() || !isContent) return [];
    truncateSync(path, statSync(path).size >> 1);
    return [path];
  });
}
