import { execFileSync, spawnSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { resolveContainerd, resolveOciRuntime } from '../../../src/cluster/binaries/runtime.js';
import { bareMachine, native, script, sha256 } from './fixtures.js';

const systemPath = process.env.PATH;
const PROGRAMS = ['containerd', 'containerd-shim-runc-v2', 'ctr'];
const options = { architecture: native };
const versionOf = async (wanted, more = {}) =>
  (await resolveContainerd(wanted, { ...options, ...more }))[0].version;

async function writeContainerd({ write }, folder, version) {
  for (const name of PROGRAMS) await write(`${folder}/${name}`, script(`${name} ${version}`));
}

/** The real apt on Debian 12, with a loopback mirror. Each release maps package names to versions. */
async function debianWith(releases, fill) {
  const machine = await bareMachine();
  const { home, mirror, files, write } = machine;
  vi.stubEnv('PATH', systemPath);
  for (const [release, packages] of Object.entries(releases)) {
    let index = '';
    for (const [name, version] of Object.entries(packages)) {
      const folder = `${release}-${name}`;
      const control = `Package: ${name}\nVersion: ${String(version)}\nArchitecture: all\nMaintainer: none\nDescription: none\n`;
      await write(`${folder}/DEBIAN/control`, control);
      await fill(machine, folder, version, name);
      execFileSync('dpkg-deb', ['--nocheck', '-Znone', '--build', folder], { cwd: home, stdio: 'pipe' });
      const deb = await readFile(join(home, `${folder}.deb`));
      files.set(`debian/${folder}.deb`, deb);
      index += `${control}Filename: ${folder}.deb\nSize: ${deb.length}\nSHA256: ${sha256(deb)}\n\n`;
    }
    const indexPath = `main/binary-${native}/Packages`;
    const head = `Label: Debian\nCodename: ${release}\nDate: Sat, 01 Jan 2022 00:00:00 UTC\nArchitectures: ${native}`;
    files.set(`debian/dists/${release}/${indexPath}`, index);
    files.set(
      `debian/dists/${release}/Release`,
      `${head}\nSHA256:\n ${sha256(index)} ${index.length} ${indexPath}\n`,
    );
  }
  await write('etc/sources.list', `deb ${mirror}/debian bookworm main\n`);
  const unsigned = 'Acquire::AllowInsecureRepositories "true"; APT::Get::AllowUnauthenticated "true";';
  vi.stubEnv(
    'APT_CONFIG',
    await write('apt.conf', `Dir::Etc "${home}/etc"; Dir::State::status "/dev/null"; ${unsigned}`),
  );
  return machine;
}

describe.skipIf(spawnSync('apt-get', ['--version']).status !== 0)('with apt', { timeout: 60_000 }, () => {
  const bookworm = { containerd: '1.6.20~ds1-1' };

  test('the default comes from Debian 13, and stays when a job asks for another version', async () => {
    const releases = {
      bookworm,
      trixie: { containerd: '1.7.24~ds1-6' },
      forky: { containerd: '2.1.9+ds1-5' },
    };
    await debianWith(releases, writeContainerd);
    expect(await versionOf(undefined)).toBe('1.7.24');
    expect(await versionOf('2.1')).toBe('2.1.9');
    expect(await versionOf('1.6.20')).toBe('1.6.20');
    expect(await versionOf(undefined)).toBe('1.7.24');
  });

  test('with only 1.6 to be had, the default says so, and 1.7 is refused', async () => {
    await debianWith({ bookworm }, writeContainerd);
    const onProgress = vi.fn();
    expect(await versionOf(undefined, { onProgress })).toBe('1.6.20');
    expect(onProgress).toHaveBeenLastCalledWith('Could not get containerd 1.7 or later; using 1.6.20');
    await expect(versionOf('1.7')).rejects.toThrow(
      /Cannot get containerd 1\.7 .*\n.*\n {2}download: it needs the exact/,
    );
  });

  test('crun comes with a library that the machine lacks', async () => {
    await debianWith(
      { bookworm: { libyajl2: '2.1.0-3', crun: '1.21-1' } },
      async ({ home, write }, folder, _, name) => {
        await write('library.c', 'const char *text(void) { return "crun version 1.21"; }');
        await write(
          'main.c',
          'int puts(const char *); const char *text(void); int main(void) { puts(text()); }',
        );
        const args =
          name === 'crun'
            ? ['-o', `${folder}/crun`, 'main.c', 'bookworm-libyajl2/libown.so.2']
            : ['-shared', '-fPIC', '-Wl,-soname,libown.so.2', '-o', `${folder}/libown.so.2`, 'library.c'];
        execFileSync('cc', args, { cwd: home });
      },
    ).then(({ write, home }) => withoutConda(write, home));
    expect(await resolveOciRuntime('crun', options)).toMatchObject([
      { name: 'crun', version: '1.21.0' },
      { name: 'libown.so.2' },
    ]);
  });
});

async function withoutConda(write, home) {
  await write('bin/micromamba', '#!/bin/sh\nexit 1');
  vi.stubEnv('PATH', `${home}/bin:${systemPath}`);
}

describe.skipIf(process.platform !== 'linux')("a user's programs", () => {
  test('a folder may hold containerd in bin, and one without it is refused', async () => {
    const machine = await bareMachine();
    await writeContainerd(machine, 'build/bin', '2.2.0');
    expect(await versionOf(join(machine.home, 'build'))).toBe('2.2.0');
    await expect(versionOf(machine.home)).rejects.toThrow(`${machine.home} has no containerd.`);
  });

  test("the job's folder does not stand in for another version that a variant asks for", async () => {
    const machine = await bareMachine();
    await writeContainerd(machine, 'own', '1.6.20');
    const folder = join(machine.home, 'own');
    expect([await versionOf(undefined, { folder }), await versionOf('1.6', { folder })]).toEqual([
      '1.6.20',
      '1.6.20',
    ]);
    await expect(versionOf('2.0.4', { folder })).rejects.toThrow('containerd-static-2.0.4-linux');
  });

  test.each([
    ['crun-patched', 'crun version 1.27', { name: 'crun', version: '1.27' }],
    ['runc.amd64', 'runc version 1.4.1', { name: 'runc', version: '1.4.1' }],
    ['youki', 'youki version 0.5.0', { name: 'oci-runtime', version: '0.5.0' }],
  ])('%s is recorded under its kind, with its version and digest', async (file, output, expected) => {
    const path = await (await bareMachine()).write(file, script(output));
    const digest = `sha256:${sha256(script(output))}`;
    expect(await resolveOciRuntime(path, options)).toMatchObject([{ ...expected, digest }]);
  });
});
