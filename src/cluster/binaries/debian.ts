import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import semver from 'semver';
import { runsHere } from './binary.js';
import { runPackageTool, type Source } from './source.js';

/** The machine's own apt sources, used without root and without touching apt's state. */
export const debianPackages: Source = {
  name: 'apt',
  async unpack({ name, debianPackage, accepts }, folder, { architecture, signal, onProgress }) {
    if (!debianPackage || !runsHere(architecture)) return undefined;
    const run = (...command: string[]): Promise<string | undefined> =>
      runPackageTool(command, { signal, cwd: folder });
    if ((await run('apt-get', '--version')) === undefined) return undefined;

    onProgress?.(`Fetching ${name} with apt`);
    const apt = await privateApt(folder);
    await run(...apt, 'update');
    await run(...apt, 'download', debianPackage);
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

async function privateApt(folder: string): Promise<string[]> {
  const state = join(folder, 'apt');
  await mkdir(join(state, 'lists', 'partial'), { recursive: true });
  await mkdir(join(state, 'archives', 'partial'), { recursive: true });
  // The machine's update hooks write to system folders, and only a file can clear them.
  const hooks = ['Pre-Invoke', 'Post-Invoke', 'Post-Invoke-Success'];
  const configFile = join(state, 'apt.conf');
  await writeFile(configFile, hooks.map((hook) => `#clear APT::Update::${hook};\n`).join(''));
  const settings = [
    `Dir::State::Lists=${join(state, 'lists')}`,
    `Dir::Cache=${state}`,
    'Acquire::Languages=none',
    'Acquire::Retries=2',
  ];
  return [
    'apt-get',
    '--quiet',
    '--config-file',
    configFile,
    ...settings.flatMap((setting) => ['-o', setting]),
  ];
}
