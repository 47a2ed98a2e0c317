import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../src/base/package.js';
import { folderWith } from './support/folder.js';

test.each([
  ['src/stats/a.ts', '../cli/output.js', 1],
  ['src/cluster/binaries/a.ts', '../../provider/local.js', 1],
  ['src/run/a.ts', 'execa', 1],
  ['src/provider/a.ts', '@kubernetes/client-node', 1],
  ['src/run/a.ts', '../stats/multiple-tests.js', 0],
  ['src/host/a.ts', 'execa', 0],
])('for %s importing %s, the linter exits %i', async (file, source, exitCode) => {
  const cwd = folderWith({
    '.oxlintrc.json': readFileSync(packagePath('.oxlintrc.json')),
    [file]: `import { a } from '${source}';\nexport const b = a;\n`,
  });
  const result = await execa(packagePath('node_modules/.bin/oxlint'), { cwd, reject: false });
  expect([result.exitCode, result.stdout.includes('no-restricted-imports')]).toEqual([
    exitCode,
    exitCode === 1,
  ]);
});
