import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import semver from 'semver';
import { cacheRoot } from '../../base/cache.js';
import { runsHere } from './binary.js';
import { runPackageTool, type Source } from './source.js';

type Run = (...command: string[]) => Promise<string>;

const UPDATE_HOOKS = ['Pre-Invoke', 'Post-Invoke', 'Post-Invoke-Success'];

/** The machine's own apt sources, used without root and without touching apt's state. */
export const debianPackages: Source = {
  name: 'apt',
  async unpack(component, folder, { architecture, signal, onProgress }) {
    const { name, debianPackage, debianReleases = [], accepts } = component;
    if (!debianPackage || !runsHere(architecture)) return undefined;
    const run: Run = async (...command) => (await runPackageTool(command, { signal, cwd: folder })) ?? '';
    if (!(await run('apt-get', '--version'))) return undefined;

    onProgress?.(`Fetching ${name} with apt`);
    const version = await withPrivateApt(async (ownApt) => {
      const offered = new Set<string>();
      for await (const apt of sourcesOf(ownApt, debianReleases, folder, run)) {
        const debianVersion = await offeredVersion(apt, debianPackage, run);
        const upstream = semver.coerce(debianVersion.replace(/^\d+:/, ''))?.version;
        offered.add(debianVersion);
        if (!upstream || !semver.satisfies(upstream, accepts)) continue;
        await run(...apt, 'download', debianPackage, ...(component.libraryPackages ?? []));
        return upstream;
      }
      throw new Error(`it has ${debianPackage} ${[...offered].join(' and ')}, and ${accepts} is needed`);
    });
    for (const file of await readdir(folder))
      if (file.endsWith('.deb')) await run('dpkg-deb', '--extract', file, 'root');
    return version;
  },
};

/** An apt-get command for the machine's sources and then, on Debian, one for each other release on the same mirror. */
async function* sourcesOf(
  apt: string[],
  releases: readonly string[],
  folder: string,
  run: Run,
): AsyncGenerator<string[]> {
  yield apt;
  const format = ['--format', '$(REPO_URI)'];
  const [mirror] = (await run(...apt, 'indextargets', ...format, 'Label: Debian')).split('\n');
  for (const release of mirror ? releases : []) {
    const list = join(folder, `${release}.list`);
    await writeFile(list, `deb ${mirror} ${release} main\n`);
    const settings = [
      `Dir::Etc::SourceList=${list}`,
      'Dir::Etc::SourceParts=/dev/null',
      'APT::Get::List-Cleanup=0',
    ];
    // What the machine has installed or prefers must not hide that release's version.
    settings.push('Dir::State::status=/dev/null', 'APT::Default-Release=');
    yield [...apt, ...settings.flatMap((setting) => ['-o', setting])];
  }
}

async function offeredVersion(apt: string[], debianPackage: string, run: Run): Promise<string> {
  // One broken third-party source fails the update, yet leaves the lists that matter.
  const updateFailure = await run(...apt, 'update').then(
    () => undefined,
    (error: unknown) => error,
  );
  const offer = await run(...apt, 'download', '--print-uris', debianPackage).catch((error: unknown) => {
    throw updateFailure ?? error;
  });
  // 'URI' PACKAGE_VERSION_ARCHITECTURE.deb SIZE CHECKSUM
  return decodeURIComponent(/' [^_ ]+_([^_ ]+)_/.exec(offer)?.[1] ?? '');
}

/** Lends an apt-get command whose package lists live in our cache, where later updates reuse them. */
async function withPrivateApt<T>(use: (apt: string[]) => Promise<T>): Promise<T> {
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
    return await use([
      'apt-get',
      '--quiet',
      '--config-file',
      configFile,
      ...settings.flatMap((s) => ['-o', s]),
    ]);
  } finally {
    await release();
  }
}
