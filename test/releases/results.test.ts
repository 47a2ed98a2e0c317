import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readResultSet } from '../../src/index.js';
import { readRun, readTrials } from '../support/cli.js';
import { folderWith } from '../support/folder.js';
import { reusedCli } from '../support/reused-cli.js';
import { breaks, expected } from './expected.js';
import { outputOf, OUTPUTS, RELEASE } from './observe.js';

const cli = reusedCli();
afterAll(() => cli.close());

test.for([
  ['example', 32],
  ['failed-trial', 16],
])('the stored %s opens whole', async ([name, count]) => {
  const directory = join(RELEASE, 'results', name);
  const set = await readResultSet(directory);
  expect([set.trials.length, set.warnings]).toEqual([count, []]);
  expect(breaks({ run: readRun(directory), trials: readTrials(directory) }, set)).toEqual([]);
});

test.for(Object.entries(OUTPUTS).map(([name, [line]]) => [line, name]))(
  '%s gives the released values',
  async ([, name]) => {
    expect(breaks(expected(name), await outputOf(cli, name, folderWith()))).toEqual([]);
  },
);

test('the report of a stored run tells of its failed trial', async () => {
  const page = join(folderWith(), 'report.html');
  const { exitCode, stderr } = await cli.run(`report results/failed-trial --out ${page}`, RELEASE);
  expect(exitCode, stderr).toBe(0);
  expect(readFileSync(page, 'utf8')).toContain('cannot reach the license server');
});

test.for([
  ['a new key and a new notice', { p: 1, q: 2, findings: [], notices: ['b', 'a'] }, []],
  ['another value', { p: 2, findings: [], notices: ['a'] }, ['.p: 1 is now 2']],
  ['a lost key', { p: 1, notices: ['a'] }, ['.findings: [] is now undefined']],
  ['a new finding', { p: 1, findings: [{}], notices: ['a'] }, ['.findings: 0 items are now 1']],
  ['a lost notice', { p: 1, findings: [], notices: ['b'] }, ['.notices: lacks "a"']],
])('what %s breaks', ([, now, found]) => {
  expect(breaks({ p: 1, findings: [], notices: ['a'] }, now)).toEqual(found);
});
