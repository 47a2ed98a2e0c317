import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/base/package.js';
import { reportCommand } from '../../src/cli/report.js';
// Loaded here, so that no test's time limit pays for the plotting library.
import '../../src/report/html/report-page.js';
import { nodebench } from '../support/cli.js';
import { runCommands } from '../support/commands.js';
import { folderWith } from '../support/folder.js';
import { savedSet, syntheticSet } from '../support/result-sets.js';

const report = (...args) => runCommands([reportCommand()], ['report', ...args]);

test('report writes report.html into the result set, and says where', async (context) => {
  const directory = await savedSet(context, syntheticSet());
  const path = join(directory, 'report.html');
  expect(await report(directory)).toEqual({ stdout: '', stderr: `Wrote ${path}\n`, exitCode: 0 });
  expect(await readFile(path, 'utf8')).toContain('<h1>synthetic: static against none</h1>');
});

test('--out makes its folder, and --baseline turns the comparison round', async (context) => {
  const directory = await savedSet(context, syntheticSet());
  const path = join(directory, 'site/index.html');
  await report(directory, '--out', path, '--baseline', 'static');
  expect(await readFile(path, 'utf8')).toContain('<h1>synthetic: none against static</h1>');
});

test('an unknown baseline, or a folder for --out, is bad input', async (context) => {
  const directory = await savedSet(context, syntheticSet());
  expect(await report(directory, '--baseline', 'statik')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Its variants are none, static.'),
  });
  expect(await report(directory, '--out', directory)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(`Cannot write ${directory}`),
  });
});

test("another tool's report.html is left alone, and ours is replaced", async (context) => {
  const directory = await savedSet(context, syntheticSet());
  const path = join(directory, 'report.html');
  await writeFile(path, '<title>Coverage of nodebench</title>');
  expect(await report(directory)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('not written by nodebench'),
  });
  expect(await readFile(path, 'utf8')).toBe('<title>Coverage of nodebench</title>');
  await copyFile(packagePath('results/example/report.html'), path);
  expect([(await report(directory)).exitCode, (await report(directory)).exitCode]).toEqual([0, 0]);
  expect(await readFile(path, 'utf8')).toContain('<h1>synthetic');
});

test("a run does not start in a folder with another tool's report.html", async () => {
  const cwd = folderWith({ 'out/report.html': '<title>Coverage</title>' });
  expect(await nodebench(['run', 'quick', '--provider', 'process', '--out', 'out'], { cwd })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('not written by nodebench'),
  });
  expect(await readFile(join(cwd, 'out/report.html'), 'utf8')).toBe('<title>Coverage</title>');
});
