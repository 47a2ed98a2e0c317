import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import semver from 'semver';
import { cacheRoot } from '../../base/cache.js';
import { runsHere } from './binary.js';
import { runPackageTool, type Source } from './source.js';

const UPDATE_HOOKS = ['Pre-Invoke', 'Post-Invoke', 'Post-Invoke-Success'];

/** The machine's own apt sources, used without root and without touching apt's state. */
export const debianPackages: Source = {
  name: 'apt',
  async unpack({ name, debianPackage, accepts }, folder, { architecture, signal, onProgress }) {
    if (!debianPackage || !runsHere(architecture)) return undefined;
    const run = (...command: string[]): Promise<string | undefined> =>
      runPackageTool(command, { signal, cwd: folder });
    if ((await run('apt-get', '--version')) === undefined) return undefined;

    onProgress?.(`Fetching ${name} with apt`);
    await withPrivateApt(async (apt) => {
      // One broken third-party source fails the update, yet leaves the lists that matter.
      const updateFailure = await run(...apt, 'update').then(
        () => undefined,
        (error: unknown) => error,
      );
      await run(...apt, 'download', debianPackage).catch((error: unknown) => {
        throw updateFailure ?? error;
      });
    });
    const file = (await readdir(folder)).find((entry) => entry.endsWith('.deb'));
    if (!file) throw new Error(`apt-get downloaded no ${debianPackage}`);

    const debianVersion = (await run('dpkg-deb', '--field', file, 'Version'))?.trim() ?? '';
    const version = semver.coerce(debianVersion.replace(/^\d+:/, ''))?.version;
    if (!version || !semver.satisfies(version, accepts)) {
      throw new Error(`it has ${debianPackage} ${debianVersion}, and ${accepts} is needed`);
    }
    await run('dpkg-deb', '--extract', file, 'root');
    return version;
  },
};

/** Lends an apt-get command whose package lists live in our cache, where later updates reuse them. */
async function withPrivateApt(use: (apt: string[]) => Promise<void>): Promise<void> {
  const state = join(cacheRoot(), 'apt');
  const lists = join(state, 'lists');
  await mkdir(join(lists, 'partial'), { recursive: true });
  // apt has a lock of its own, but fails on it instead of waiting.
  const release = await lock(state, {
    retries: { retries: 3000, factor: 1, minTimeout: 200 },
    onCompromised: () => undefined,
  });
  try {
    // The machine's update hooks write to system folders, and only a file can clear them.
    const configFile = join(state, 'apt.conf');
    await writeFile(configFile, UPDATE_HOOKS.map((hook) => `#clear APT::Update::${hook};\n`).join(''));
    const settings = [
      `Dir::State::Lists=${lists}`,
      `Dir::Cache=${state}`,
      // Container images blank this, and then every command parses all the lists again.
      'Dir::Cache::pkgcache=pkgcache.bin',
      'Acquire::Languages=none',
    ];
    await use(['apt-get', '--quiet', '--config-file', configFile, ...settings.flatMap((s) => ['-o', s])]);
  } finally {
    await release();
  }
}
