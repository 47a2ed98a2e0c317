import { stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import semver from 'semver';
import { cacheRoot } from '../../base/cache.js';
import { NodebenchError } from '../../base/errors.js';
import type { Binary, BinaryOptions, KubernetesBinaryName } from './binary.js';
import { CONDA_PACKAGES, kubernetesComponent } from './components.js';
import { searchConda } from './conda.js';
import { firstSuccess, obtain } from './obtain.js';
import { newestRelease } from './release.js';
import { componentKey, findStored } from './store.js';

// Long enough for `plan` and `run` to agree, short enough for a nightly job to see each new patch.
const RECHECK_AFTER_MS = 3600 * 1000;

/** The newest patch of a minor version such as `1.33`; when no source answers, the newest one cached. */
export async function obtainNewestPatch(
  name: KubernetesBinaryName,
  minor: string,
  options: BinaryOptions,
): Promise<Binary[]> {
  const key = componentKey(options.architecture, name);
  const stamp = join(cacheRoot(), key, `${minor}.checked`);
  const stored = await findStored(key, minor);
  if (stored && (await isRecent(stamp))) return stored;
  try {
    const version = await askSources(name, minor, options);
    const upToDate = stored?.every((binary) => semver.gte(binary.version, version));
    const binaries = stored && upToDate ? stored : await obtain(kubernetesComponent(name, version), options);
    // A read-only cache still serves; it only asks again next time.
    await writeFile(stamp, version).catch(() => undefined);
    return binaries;
  } catch (error) {
    if (!stored || !(error instanceof NodebenchError) || error.code !== 'run') throw error;
    options.onProgress?.(
      `Could not look for a newer ${name} ${minor}; using the cached ${stored[0]?.version}`,
    );
    return stored;
  }
}

function askSources(name: KubernetesBinaryName, minor: string, options: BinaryOptions): Promise<string> {
  const askConda = async (): Promise<string | undefined> => {
    const found = await searchConda(CONDA_PACKAGES[name], options);
    return semver.maxSatisfying(found?.versions ?? [], minor) ?? undefined;
  };
  return firstSuccess(
    `${name} ${minor}`,
    [
      ['conda-forge', askConda],
      ['download', () => newestRelease(minor, options)],
    ],
    options,
  );
}

function isRecent(stamp: string): Promise<boolean> {
  return stat(stamp).then(
    ({ mtimeMs }) => Date.now() - mtimeMs < RECHECK_AFTER_MS,
    () => false,
  );
}
