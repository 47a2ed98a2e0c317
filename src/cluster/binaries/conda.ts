import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import semver from 'semver';
import { z } from 'zod';
import { localHost } from '../../host/local.js';
import { runsHere, type BinaryOptions } from './binary.js';
import { runPackageTool, type Source } from './source.js';

export const CONDA_TOOLS = ['micromamba', 'mamba', 'conda'];
const CHANNEL = ['--override-channels', '--channel', 'conda-forge'];
const SEARCH_TIMEOUT_MS = 2 * 60 * 1000;

const packagesSchema = z.array(z.object({ version: z.string() }));
// micromamba and mamba 2 answer in the first form; conda and mamba 1 key the lists by package name.
const searchSchema = z.union([
  z.object({ result: z.object({ pkgs: packagesSchema }) }).transform(({ result }) => result.pkgs),
  z.record(z.string(), packagesSchema).transform((byName) => Object.values(byName).flat()),
]);

export const condaForge: Source = {
  name: 'conda-forge',
  async unpack({ name, condaPackage, accepts, libraryPackages }, folder, options) {
    const found = condaPackage && (await searchConda(condaPackage, options));
    if (!found) return undefined;
    // crun's versions may lack a patch number.
    const asWritten = new Map(found.versions.map((each) => [each.replace(/^\d+\.\d+$/, '$&.0'), each]));
    const version = semver.maxSatisfying([...asWritten.keys()], accepts);
    if (!version) throw new Error(`it has no ${condaPackage} ${accepts}`);
    options.onProgress?.(`Fetching ${name} ${version} from conda-forge`);
    const { signal } = options;
    const environment = ['--yes', '--quiet', '--prefix', join(folder, 'env')];
    // Go programs need only the system's libc, so their packages' dependencies are dead weight.
    const wanted = [
      ...(libraryPackages ? [] : ['--no-deps']),
      ...CHANNEL,
      `${condaPackage}==${asWritten.get(version)}`,
    ];
    await runPackageTool([found.tool, 'create', ...environment, ...wanted], { signal });
    for (const part of libraryPackages ? ['bin', 'lib'] : ['bin'])
      await rename(join(folder, 'env', part), join(folder, part));
    // Only takes the environment off the user's list, so a failure costs nothing.
    await localHost.run([found.tool, 'env', 'remove', ...environment], { signal });
    return version;
  },
};

/** Undefined when the machine has no conda tool, or is not of the architecture wanted. */
export async function searchConda(
  condaPackage: string,
  { architecture, signal }: BinaryOptions,
): Promise<{ tool: string; versions: string[] } | undefined> {
  if (!runsHere(architecture)) return undefined;
  for (const tool of CONDA_TOOLS) {
    const reply = await runPackageTool([tool, 'search', '--json', ...CHANNEL, condaPackage], {
      signal,
      timeoutMs: SEARCH_TIMEOUT_MS,
    });
    if (reply === undefined) continue;
    const packages = searchSchema.safeParse(JSON.parse(reply)).data;
    if (!packages) throw new Error(`${tool} search gave no list of packages`);
    return { tool, versions: packages.map(({ version }) => version) };
  }
  return undefined;
}
