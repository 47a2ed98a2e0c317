import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { obtain } from '../../../src/cluster/binaries/obtain.js';
import { bareMachine, native, NODE_COMPONENTS, script, sha256 } from './fixtures.js';

const systemPath = process.env.PATH;
const runc = NODE_COMPONENTS.find(({ name }) => name === 'runc')!;

/** The real apt, never updated, with one loopback source that has runc and one that is broken. */
async function machineWithApt(version: string, program = script('runc version 1.2.3')) {
  const { home, mirror, files, write } = await bareMachine();
  vi.stubEnv('PATH', systemPath);
  const control = `Package: runc\nVersion: ${version}\nArchitecture: all\nMaintainer: none\nDescription: none\n`;
  await write('package/DEBIAN/control', control);
  await write('package/usr/share/bash-completion/completions/runc', 'complete runc');
  await write('package/usr/sbin/runc', program);
  execFileSync('dpkg-deb', ['--nocheck', '--build', 'package', 'runc.deb'], { cwd: home, stdio: 'pipe' });
  const deb = await readFile(join(home, 'runc.deb'));
  files.set('debian/runc.deb', deb);
  files.set('debian/Packages', `${control}Filename: runc.deb\nSize: ${deb.length}\nSHA256: ${sha256(deb)}\n`);

  await write('etc/sources.list', `deb [trusted=yes] ${mirror}/debian /\ndeb ${mirror}/gone /\n`);
  await write('etc/apt.conf.d/hook', `APT::Update::Pre-Invoke { "touch '${home}/hook-ran'"; };`);
  const config = `Dir::Etc "${home}/etc"; Dir::State::status "/dev/null";`;
  vi.stubEnv('APT_CONFIG', await write('apt.conf', config));
  return home;
}

describe.skipIf(spawnSync('apt-get', ['--version']).status !== 0)('with apt', { timeout: 30_000 }, () => {
  test("a package is unpacked despite a broken source, without running the machine's hooks", async () => {
    const home = await machineWithApt('1:1.2.3+ds1-1');
    const [binary] = await obtain(runc, { architecture: native });
    expect(binary?.version).toBe('1.2.3');
    expect(await readFile(binary!.path, 'utf8')).toBe(script('runc version 1.2.3'));
    expect(existsSync(join(home, 'hook-ran'))).toBe(false);
  });

  test('a package that is too old gives way to the download', async () => {
    await machineWithApt('1.0.0~rc93-5');
    await expect(obtain(runc, { architecture: native })).rejects.toThrow(
      /apt: it has runc 1\.0\.0~rc93-5, and >=1\.1 is needed\n {2}download: /,
    );
  });

  test('a program that lacks a library gives way to the download', async () => {
    await machineWithApt('1.2.3-1', '#!/bin/sh\necho libseccomp.so.2 not found >&2; exit 127');
    await expect(obtain(runc, { architecture: native })).rejects.toThrow(
      /apt: its runc does not run .* libseccomp\.so\.2 not found\n {2}download: /,
    );
  });
});
