import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/base/package.js';
import { CLI } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { provideFile, provideResultSet } from '../support/doc-examples.js';

// Another system, on which whatever reaches a machine or a cluster cannot be loaded.
const ELSEWHERE = {
  'elsewhere.mjs': `import { register } from 'node:module';
    Object.defineProperty(process, 'platform', { value: 'darwin' });
    register('./hooks.mjs', import.meta.url);`,
  'hooks.mjs': `export function load(url, context, next) {
    if (/node_modules\\/(@kubernetes|execa)\\/|\\/dist\\/(kube|cluster|provider)\\//.test(url))
      throw new Error('loaded ' + url);
    return next(url, context);
  }`,
};

async function runElsewhere(args) {
  const cwd = folderWith(ELSEWHERE);
  await provideResultSet(join(cwd, 'results/one'));
  provideFile(join(cwd, 'old.txt'));
  const options = { cwd, reject: false, env: { PATH: '' } };
  return execa(process.execPath, ['--import', './elsewhere.mjs', ...args], options);
}

test.for([
  'compare results/one',
  'check results/one --junit junit.xml',
  'report results/one',
  'history results --html index.html',
  'export results/one --format perfdata',
  'import old.txt --out imported',
  'init job',
])('%s needs neither Linux nor the Kubernetes client', async (line) => {
  const { exitCode, stderr } = await runElsewhere([CLI, ...line.split(' ')]);
  expect(exitCode, stderr).toBe(0);
});

test('importing the library needs neither', async () => {
  const { exitCode, stderr } = await runElsewhere([packagePath('dist/index.js')]);
  expect(exitCode, stderr).toBe(0);
});

test('a command that does look at the machine is caught', async () => {
  const { stderr } = await runElsewhere([CLI, 'plan', 'quick', '--provider', 'process']);
  expect(stderr).toContain('loaded file:');
});
