import { join } from 'node:path';
import semver from 'semver';
import { z } from 'zod';
import { runsHere, type BinaryOptions } from './binary.js';
import { runPackageTool, type Source } from './source.js';

const TOOLS = ['micromamba', 'mamba', 'conda'];
const CHANNEL = ['--override-channels', '--channel', 'conda-forge'];
// Keeps our short-lived environment out of the user's list of environments.
const UNREGISTERED = { CONDA_REGISTER_ENVS: 'false', MAMBA_REGISTER_ENVS: 'false' };
const SEARCH_TIMEOUT_MS = 2 * 60 * 1000;

const packagesSchema = z.array(z.object({ version: z.string() }));
// micromamba and mamba 2 answer in the first form; conda and mamba 1 key the lists by package name.
const searchSchema = z.union([
  z.object({ result: z.object({ pkgs: packagesSchema }) }).transform(({ result }) => result.pkgs),
  z.record(z.string(), packagesSchema).transform((byName) => Object.values(byName).flat()),
]);

export const condaForge: Source = {
  name: 'conda-forge',
  async unpack({ name, condaPackage, accepts }, folder, options) {
    const found = condaPackage && (await searchConda(condaPackage, options));
    if (!found) return undefined;
    const version = semver.maxSatisfying(found.versions, accepts);
    if (!version) throw new Error(`it has no ${condaPackage} ${accepts}`);
    options.onProgress?.(`Fetching ${name} ${version} from conda-forge`);
    // These Go programs need only the system's libc, so the packages' dependencies are dead weight.
    const create = [found.tool, 'create', '--yes', '--quiet', '--no-deps', '--prefix', join(folder, 'env')];
    await runPackageTool([...create, ...CHANNEL, `${condaPackage}==${version}`], {
      signal: options.signal,
      env: UNREGISTERED,
    });
    return version;
  },
};

/** Undefined when the machine has no conda tool, or is not of the architecture wanted. */
export async function searchConda(
  condaPackage: string,
  { architecture, signal }: BinaryOptions,
): Promise<{ tool: string; versions: string[] } | undefined> {
  if (!runsHere(architecture)) return undefined;
  for (const tool of TOOLS) {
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
