import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, expect, test } from 'vitest';
import { packagePath } from '../../src/base/package.js';
import { provideFile, provideResultSet } from '../support/doc-examples.js';
import { folderWith } from '../support/folder.js';
import { reusedCli } from '../support/reused-cli.js';

const moduleOf = (code) => `data:text/javascript,${encodeURIComponent(code)}`;

// Another system, on which whatever reaches a machine or a cluster cannot be loaded.
const HOOKS = `export function load(url, context, next) {
  if (/node_modules\\/(@kubernetes|execa)\\/|\\/dist\\/(kube|cluster|provider|testbed|pods)\\//.test(url))
    throw new Error('loaded ' + url);
  return next(url, context);
}`;
const ELSEWHERE = `import { register } from 'node:module';
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  register(${JSON.stringify(moduleOf(HOOKS))});`;
const nodeOptions = ['--import', moduleOf(ELSEWHERE)];
const env = { PATH: '' };

const cli = reusedCli({ nodeOptions, env });
afterAll(() => cli.close());

test.for([
  'compare results/one',
  'check results/one --junit junit.xml',
  'report results/one',
  'history results --html index.html',
  'export results/one --format perfdata',
  'import old.txt --out imported',
  'init job',
])('%s needs neither Linux nor the Kubernetes client', async (line) => {
  const cwd = folderWith();
  await provideResultSet(join(cwd, 'results/one'));
  provideFile(join(cwd, 'old.txt'));
  const { exitCode, stderr } = await cli.run(line, cwd);
  expect(exitCode, stderr).toBe(0);
});

test('importing the library needs neither', async () => {
  const args = [...nodeOptions, packagePath('dist/index.js')];
  const { exitCode, stderr } = await execa(process.execPath, args, { env, reject: false });
  expect(exitCode, stderr).toBe(0);
});

test('a command that does look at the machine is caught', async () => {
  const { stderr } = await cli.run('plan quick --provider process', folderWith());
  expect(stderr).toContain('loaded file:');
});
