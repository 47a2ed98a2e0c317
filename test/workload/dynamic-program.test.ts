import { existsSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { isStatic, programArchitecture, programImage, runnableCopy } from '../../src/workload/binary.js';
import { buildLayer } from '../../src/workload/image/layer.js';
import { folderWith } from '../support/folder.js';
import { NATIVE } from './fixtures.js';

const SOURCES = {
  'inner.c': 'int inner(void) { return VALUE; }',
  'outer.c': 'int inner(void); int outer(void) { return inner(); }',
  'main.c': `#include <stdio.h>
    int outer(void); int main(int count, char **words) { printf("%s %d", words[0], outer()); }`,
  'empty.c': 'int main(void) {}',
};

beforeEach(({ skip }) => {
  skip(process.platform !== 'linux', 'needs a compiler for Linux');
  vi.stubEnv('NODEBENCH_CACHE', folderWith());
  onTestFinished(() => void vi.unstubAllEnvs());
});

const shell = (cwd, script) => execa('sh', ['-ec', script], { cwd });

/** Laid out as conda does it: bin/app needs lib/libouter.so, which needs lib/libinner.so. */
async function installation(tags = '--disable-new-dtags') {
  const folder = folderWith(SOURCES);
  await shell(
    folder,
    `mkdir bin lib
    cc -shared -fPIC -DVALUE=42 -o lib/libinner.so inner.c
    cc -shared -fPIC -o lib/libouter.so outer.c -Llib -linner
    cc -o bin/app main.c -Llib -louter -Wl,-rpath-link,lib,${tags},-rpath,'$ORIGIN/../lib'`,
  );
  return folder;
}

async function unpacked(path) {
  const { config, layers } = await programImage(path, NATIVE);
  const root = folderWith();
  await execa('tar', ['-xpf', layers[0].path, '-C', root]);
  return { root, config };
}

async function outputInside(path, { skip }) {
  const { root, config } = await unpacked(path);
  skip((await execa('unshare', ['-r', 'true'], { reject: false })).failed, 'needs user namespaces');
  const env = Object.fromEntries(config.Env.map((pair) => pair.split('=')));
  return (await execa('unshare', ['-r', `--root=${root}`, ...config.Entrypoint], { env })).stdout;
}

test('a link to a program runs under its own name, with the libraries of its libraries', async (context) => {
  const link = join(folderWith(), 'alias');
  symlinkSync(join(await installation(), 'bin/app'), link);
  expect([await programArchitecture(link), await isStatic(link)]).toEqual([NATIVE, false]);
  expect(await outputInside(link, context)).toBe('/alias 42');
  await expect(programImage(link, 's390x')).rejects.toThrow('but the node is s390x');
});

test('a program finds users, a temporary folder, its folder under /var and libgcc_s', async (context) => {
  const folder = folderWith({
    'main.c': `#include <grp.h>
      #include <pthread.h>
      #include <pwd.h>
      #include <stdio.h>
      int main(void) {
        printf("%d %d %d %d", getpwnam("nobody")->pw_uid, getgrnam("root")->gr_gid, !!tmpfile(),
               !!fopen("/var/log/app/error.log", "w"));
        pthread_exit(0);
      }`,
  });
  await shell(folder, 'cc -pthread -o app main.c');
  expect(statSync(join((await unpacked(join(folder, 'app'))).root, 'tmp')).mode & 0o7777).toBe(0o1777);
  expect(await outputInside(join(folder, 'app'), context)).toBe('65534 0 1 1');
});

test('the digest follows a library, and not the folder of the installation', async () => {
  const digestIn = async (folder) => (await programImage(join(folder, 'bin/app'), NATIVE)).layers[0].digest;
  const [folder, moved] = [await installation(), join(folderWith(), 'moved')];
  const digest = await digestIn(folder);
  renameSync(folder, moved);
  vi.stubEnv('NODEBENCH_CACHE', folderWith());
  expect(await digestIn(moved)).toBe(digest);
  await shell(moved, 'cc -shared -fPIC -DVALUE=43 -o lib/libinner.so inner.c');
  expect(await digestIn(moved)).not.toBe(digest);
});

test('as for the dynamic linker, a RUNPATH serves only its own file, and LD_LIBRARY_PATH all', async () => {
  const folder = await installation('--enable-new-dtags');
  const path = join(folder, 'bin/app');
  await expect(execa(path)).rejects.toThrow('libinner.so');
  await expect(programArchitecture(path)).rejects.toMatchObject({
    code: 'input',
    message: `${path} needs libinner.so (for libouter.so), which this machine does not have for ${NATIVE}.`,
  });
  vi.stubEnv('LD_LIBRARY_PATH', join(folder, 'lib'));
  expect(await programArchitecture(path)).toBe(NATIVE);
  rmSync(join(folder, 'lib/libouter.so'));
  await expect(programArchitecture(path)).rejects.toThrow(`${path} needs libouter.so, which`);
});

test('the interpreter is never run, and is not copied unless it is a program', async () => {
  const folder = folderWith({
    ...SOURCES,
    'mark.c':
      '#include <sys/stat.h>\n#include <unistd.h>\nvoid _start(void) { mkdir(MARK, 0700); _exit(0); }',
  });
  const [path, mark] = [join(folder, 'app'), join(folder, 'ran')];
  await shell(
    folder,
    `cc -static -nostartfiles -DMARK='"${mark}"' -o ld mark.c; cc -o app empty.c -Wl,-I,"$PWD/ld"`,
  );
  await programImage(path, await programArchitecture(path));
  expect(existsSync(mark)).toBe(false);
  await execa(path);
  expect(existsSync(mark)).toBe(true);
  writeFileSync(join(folder, 'ld'), 'private notes');
  await expect(programImage(path, NATIVE)).rejects.toThrow(`needs ${folder}/ld`);
});

test("a static program's image holds that file alone", async () => {
  const folder = folderWith(SOURCES);
  await shell(folder, 'cc -static -o app empty.c; chmod 644 app');
  const path = join(folder, 'app');
  expect(await isStatic(path)).toBe(true);
  expect(await programImage(path, NATIVE)).toEqual({
    config: { Entrypoint: ['/app'] },
    layers: [await buildLayer({ '/app': await runnableCopy(path, NATIVE) })],
  });
});

test('a damaged program is read or refused as input, and nothing else', async () => {
  const folder = folderWith(SOURCES);
  await shell(folder, 'cc -o app empty.c');
  const path = join(folder, 'app');
  const whole = readFileSync(path);
  const outcomes = new Set();
  for (const at of fc.sample(fc.integer({ min: 16, max: 520 }), { seed: 1, numRuns: 60 })) {
    writeFileSync(path, Buffer.from(whole).fill(0xff, at, at + 16));
    outcomes.add(
      await programArchitecture(path).then(
        () => 'read',
        ({ code }) => code,
      ),
    );
  }
  expect(outcomes).toEqual(new Set(['read', 'input']));
});
