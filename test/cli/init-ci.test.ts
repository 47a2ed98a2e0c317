import { readdirSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { packagePath } from '../../src/base/package.js';
import { initCommand } from '../../src/cli/init.js';
import { runCommands } from '../support/commands.js';
import { folderWith } from '../support/folder.js';

const SOURCE = 'git+https://git.test/team/nodebench.git#v1';
const PATHS = {
  github: '.github/workflows/nodebench.yaml',
  gitlab: '.gitlab-ci.yml',
  prow: 'nodebench-periodic.yaml',
  cronjob: 'nodebench-cronjob.yaml',
};

const initCi = (...args) => runCommands([initCommand()], ['init', 'ci', ...args]);
const documentsOf = (path) => parseAllDocuments(readFileSync(path, 'utf8')).map((each) => each.toJS());

function enter(files = {}) {
  process.chdir(folderWith(files));
  onTestFinished(() => process.chdir(packagePath('.')));
}

test.for(Object.entries(PATHS))(
  'the %s job has no placeholder, and asks only for what it was not told',
  async ([system, path]) => {
    enter();
    expect(await initCi(system)).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining('NODEBENCH_PACKAGE'),
    });
    expect(JSON.stringify(documentsOf(path))).not.toMatch(/your-|example|TODO|CHANGE/);

    const told = await initCi(system, '--package', SOURCE, '--out', 'told.yaml');
    expect(told.stderr).toMatch(/^Wrote told.yaml. Before the first night:\n {2}- /);
    expect(told.stderr).not.toContain('NODEBENCH_PACKAGE');
    const unset = /(?<="NODEBENCH_PACKAGE":)"[^"]*"|(?<="NODEBENCH_PACKAGE",)"valueFrom":.*?}}/;
    const expected = JSON.stringify(documentsOf(path)).replace(
      unset,
      (old) => `${old.startsWith('"valueFrom') ? '"value":' : ''}"${SOURCE}"`,
    );
    expect(JSON.stringify(documentsOf('told.yaml'))).toBe(expected);
    expect(expected).toContain(SOURCE);
  },
);

test('the CronJob comes with its namespace and account', async () => {
  enter();
  await initCi('cronjob');
  expect(documentsOf(PATHS.cronjob).map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(['Namespace', 'ServiceAccount', 'CronJob']),
  );
});

test('a job of your own keeps its variants, and its name stays text', async () => {
  enter();
  await initCi('github', '--job', 'perf: #1.yaml');
  expect(documentsOf(PATHS.github)[0].env).toMatchObject({
    NODEBENCH_JOB: 'perf: #1.yaml',
    NODEBENCH_FLAGS: '',
  });
});

test("a project's GitLab pipeline is left alone", async () => {
  enter({ '.gitlab-ci.yml': 'mine' });
  expect((await initCi('gitlab')).stderr).toContain('Add .gitlab/nodebench.yml to the include list');
  expect(readFileSync('.gitlab-ci.yml', 'utf8')).toBe('mine');
});

test.for([
  ['', 'github, gitlab, prow, cronjob'],
  ['githb', 'Did you mean github?'],
  ['prow --job job.yaml', 'no checkout'],
  ['cronjob --package ./nodebench.tgz', 'no checkout'],
  ['github --job /home/job.yaml', 'on this machine'],
  ['github --package https://me:secret@git.test/a.git', 'password'],
])('init ci %s is refused, and writes nothing', async ([line, message]) => {
  enter();
  expect(await initCi(...line.split(' ').filter(Boolean))).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(message),
  });
  expect(readdirSync('.')).toEqual([]);
});
