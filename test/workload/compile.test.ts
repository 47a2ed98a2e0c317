import { chmod, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { runnableCopy, staticArchitecture } from '../../src/workload/binary.js';
import { buildProgram, localCompiler, PROBE } from '../../src/workload/compile.js';
import { freshCache, run } from '../support/images.js';
import { folderWith } from '../support/folder.js';
import { NATIVE } from './fixtures.js';

beforeEach(freshCache);

const EMPTY_PROGRAM = { 'main.c': 'int main(void) { return 0; }' };
const build = async (folder, recipe = {}) =>
  buildProgram(
    { name: 'demo', folder, recipe: { sources: ['main.c'], flags: [], libraries: [], ...recipe } },
    await localCompiler(),
  );

test('a program is built once, and again when a header changes, however deep it lies', async () => {
  const folder = folderWith({
    'main.c': '#include <stdio.h>\n#include "lib/outer.h"\nint main(void) { printf("%d", VALUE); }',
    'lib/outer.h': '#include <inner.h>',
    'include/inner.h': '#define VALUE 1',
  });
  const built = async () => (await build(folder, { flags: ['-I', 'include'] })).path;
  expect((await stat(await built())).ino).toBe((await stat(await built())).ino);
  expect((await run(await built())).stdout).toBe('1');
  await writeFile(join(folder, 'include/inner.h'), '#define VALUE 2');
  expect((await run(await built())).stdout).toBe('2');
});

test("a mistake in the sources or libraries is bad input, in the compiler's words", async () => {
  const refusal = (message) => ({ code: 'input', message: expect.stringMatching(message) });
  await expect(build(folderWith({ 'main.c': 'int main( {' }))).rejects.toMatchObject(refusal(/main.c:1/));
  await expect(build(folderWith(EMPTY_PROGRAM), { libraries: ['nosuch'] })).rejects.toMatchObject(
    refusal(/nosuch/),
  );
});

test('an interruption ends a build with its own reason', async () => {
  const compiler = await localCompiler(undefined, AbortSignal.abort(new Error('interrupted')));
  await expect(buildProgram(PROBE, compiler)).rejects.toThrow('interrupted');
});

test('a missing compiler says how to name one', async () => {
  await expect(localCompiler('no-such-cc')).rejects.toMatchObject({
    code: 'run',
    hint: expect.stringContaining('CC'),
  });
});

test("only a static program for the node's architecture passes as a binary", async () => {
  const folder = folderWith(EMPTY_PROGRAM);
  const linked = async (flag) => {
    await run('cc', [flag, '-o', `out${flag}`, 'main.c'], { cwd: folder });
    return join(folder, `out${flag}`);
  };
  expect(await staticArchitecture(await linked('-static-pie'))).toBe(NATIVE);
  await expect(staticArchitecture(await linked('-pie'))).rejects.toThrow('is linked dynamically');
  await expect(staticArchitecture(await linked('-c'))).rejects.toThrow('is not a 64-bit Linux program');

  const path = await linked('-static');
  await chmod(path, 0o644);
  expect(await run(await runnableCopy(path, NATIVE))).toMatchObject({ stderr: '' });
  await expect(runnableCopy(path, 's390x')).rejects.toMatchObject({
    code: 'input',
    message: `${path} is built for ${NATIVE}, but the node is s390x.`,
  });
  await writeFile(path, (await readFile(path)).subarray(0, 100));
  await expect(staticArchitecture(path)).rejects.toThrow('is cut short');
});
