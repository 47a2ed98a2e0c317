import { readFile, stat, writeFile } from 'node:fs/promises';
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

const NEWEST_IN = {
  conda: 'the newest on conda-forge, which may lag behind the official releases',
  official: 'the newest official release',
  cache: 'the newest in the cache',
};

interface Patch {
  version: string;
  source: keyof typeof NEWEST_IN;
}

/** The newest patch of a minor version such as `1.33`, and the reason for that one. */
export async function obtainNewestPatch(
  name: KubernetesBinaryName,
  minor: string,
  options: BinaryOptions,
): Promise<{ binary: Binary; reason: string }> {
  const key = componentKey(options.architecture, name);
  const stamp = join(cacheRoot(), key, `${minor}.checked`);
  const [stored] = (await findStored(key, minor)) ?? [];
  const recent = stored && (await readRecent(stamp));
  try {
    const patch = recent ?? (await askSources(name, minor, options));
    const upToDate = stored && (recent || semver.gte(stored.version, patch.version));
    const binary = upToDate ? stored : (await obtain(kubernetesComponent(name, patch.version), options))[0]!;
    // A read-only cache still serves; it only asks again next time.
    if (!recent) await writeFile(stamp, `${patch.version} ${patch.source}`).catch(() => undefined);
    return { binary, reason: NEWEST_IN[binary.version === patch.version ? patch.source : 'cache'] };
  } catch (error) {
    if (!stored || !(error instanceof NodebenchError) || error.code !== 'run') throw error;
    return { binary: stored, reason: `${NEWEST_IN.cache}, since no source could supply a newer one` };
  }
}

function askSources(name: KubernetesBinaryName, minor: string, options: BinaryOptions): Promise<Patch> {
  const askConda = async (): Promise<Patch | undefined> => {
    const found = await searchConda(CONDA_PACKAGES[name], options);
    const version = semver.maxSatisfying(found?.versions ?? [], minor);
    return version ? { version, source: 'conda' } : undefined;
  };
  return firstSuccess<Patch>(
    `${name} ${minor}`,
    [
      ['conda-forge', askConda],
      ['download', async () => ({ version: await newestRelease(minor, options), source: 'official' })],
    ],
    options,
  );
}

async function readRecent(stamp: string): Promise<Patch | undefined> {
  try {
    if (Date.now() - (await stat(stamp)).mtimeMs >= RECHECK_AFTER_MS) return undefined;
    const [version = '', source] = (await readFile(stamp, 'utf8')).split(' ');
    return { version, source: source === 'conda' || source === 'official' ? source : 'cache' };
  } catch {
    return undefined;
  }
}
