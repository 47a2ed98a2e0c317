import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../src/base/package.js';
import { folderWith } from './support/folder.js';

const REFUSED = [
  ['stats', '../cli/output.js'],
  ['cluster/binaries', '../../provider/local.js'],
  ['run', 'execa'],
  ['provider', '@kubernetes/client-node'],
  ['plan', '../provider/provider.js'],
  ['plan', '../testbed/testbed.js'],
  ['provider', '../job/load.js'],
  ['testbed/kind', '../../job/load.js'],
  ['testbed', '../provider/provider.js'],
  ['collect', '../run/trial.js'],
  ['experiment', '../plan/plan.js'],
];
const ALLOWED = [
  ['run', '../stats/multiple-tests.js'],
  ['host', 'execa'],
  ['plan', '../job/load.js'],
  ['provider', '../experiment/target.js'],
];

test('the linter refuses an import that points up the layers, and no other', async () => {
  const cases = [...REFUSED, ...ALLOWED];
  const pathOf = ([folder], index) => `src/${folder}/a${index}.ts`;
  const files = cases.map((each, index) => [
    pathOf(each, index),
    `import { a } from '${each[1]}';\nexport const b = a;\n`,
  ]);
  const cwd = folderWith({
    '.oxlintrc.json': readFileSync(packagePath('.oxlintrc.json')),
    ...Object.fromEntries(files),
  });
  const { exitCode, stdout } = await execa(packagePath('node_modules/.bin/oxlint'), ['--format=json'], {
    cwd,
    reject: false,
  });
  const refused = JSON.parse(stdout)
    .diagnostics.filter(({ code }) => code.includes('no-restricted-imports'))
    .map(({ filename }) => filename);
  expect(cases.filter((each, index) => refused.includes(pathOf(each, index)))).toEqual(REFUSED);
  expect(exitCode).toBe(1);
});
