import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportCommand } from '../../src/cli/export.js';
import { historyCommand } from '../../src/cli/history.js';
import { importCommand } from '../../src/cli/import.js';
import { EXPORTERS } from '../../src/report/export/formats.js';
import { runCommands } from '../support/commands.js';
import { savedSet, syntheticSet } from '../support/result-sets.js';
import { folderWith } from '../support/folder.js';

const nodebench = (...args) => runCommands([importCommand(), exportCommand(), historyCommand()], args);

async function importedNights(values, workload = 'cg') {
  const rows = values.map((value, night) => `night-${night},main,${workload},time_s,${value}\n`);
  const folder = folderWith({ 'in.csv': `run,variant,workload,metric,value\n${rows.join('')}` });
  expect(await nodebench('import', join(folder, 'in.csv'), '--out', join(folder, 'out'))).toMatchObject({
    exitCode: 0,
    stdout: '',
  });
  return join(folder, 'out');
}

test('a CSV of one value a run shows its change point, and only --check fails on it', async () => {
  const directory = await importedNights([10, 10.1, 9.9, 10, 10.1, 9.9, 12, 12.1, 11.9, 12]);
  const { stdout, exitCode } = await nodebench('history', directory, '--format', 'json');
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout).series).toMatchObject([
    { workload: 'cg', scenario: 'alone', variant: 'main', metric: 'time_s', changePoints: [{ index: 6 }] },
  ]);
  expect(await nodebench('history', directory, '--check')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('At night-6: cg/alone main time_s got worse, 10.0 s → 12.0 s (+20.0%).'),
  });
  expect(await nodebench('history', directory, '--baseline', 'night-6')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('PASS'),
  });
  expect(await nodebench('history', directory, '--check', '--threshold', '25%')).toMatchObject({
    exitCode: 0,
  });
  expect(await nodebench('history', directory, '--baseline', 'night-99')).toMatchObject({ exitCode: 2 });
});

test('too short a history cannot pass, and names reach the terminal as plain text', async () => {
  const { stdout, exitCode } = await nodebench(
    'history',
    await importedNights([1, 1], 'c\u001b[2Jg'),
    '--check',
  );
  expect(exitCode).toBe(3);
  expect(stdout).toContain('cg/alone main time_s has 1 comparable earlier run; the gate needs 5');
});

test('history of plain processes says no Kubernetes', async (context) => {
  const directory = await savedSet(context, syntheticSet({ run: { provider: 'process' } }));
  expect((await nodebench('history', directory)).stdout).toContain('synthetic (no Kubernetes)');
});

test.for(Object.keys(EXPORTERS).filter((format) => format !== 'svg'))(
  '%s of plain processes says no Kubernetes',
  async (format, context) => {
    const set = syntheticSet({ run: { provider: 'process' }, trial: () => ({ metrics: { mop_per_s: 5 } }) });
    set.run.workloads[0].metrics.mop_per_s = { unit: 'Mop/s', better: 'higher' };
    const result = await nodebench('export', await savedSet(context, set), '--format', format);
    expect(result).toEqual({ exitCode: 0, stdout: expect.stringContaining('no Kubernetes'), stderr: '' });
  },
);

test('--out writes PerfData under a name that perfdash reads', async (context) => {
  const directory = await savedSet(context, syntheticSet({ run: { name: '../cpu_manager' } }));
  await nodebench('export', directory, '--format', 'perfdata', '--out', join(directory, 'artifacts'));
  expect(await readdir(join(directory, 'artifacts'))).toEqual([
    'GenericPrometheusQuery ..-cpu-manager_nodebench.json',
  ]);
});

test('--format svg writes each plot as a file, and needs --out', async (context) => {
  const directory = await savedSet(context, syntheticSet({ run: { provider: 'process' } }));
  const out = join(directory, 'plots');
  expect(await nodebench('export', directory, '--format', 'svg')).toMatchObject({ exitCode: 2 });
  expect(await nodebench('export', directory, '--format', 'svg', '--out', out)).toMatchObject({
    exitCode: 0,
  });
  const names = await readdir(out);
  expect(names.length).toBeGreaterThan(1);
  for (const name of names) {
    expect(name).toMatch(/^[^.]+\.svg$/);
    expect(await readFile(join(out, name), 'utf8')).toMatch(/<svg.*no Kubernetes/s);
  }
}, 30_000);

test('--html writes the page, and a page that cannot be written does not hide a regression', async () => {
  const directory = await importedNights([10, 10.1, 9.9, 10, 10.1, 9.9, 15]);
  const page = join(directory, 'site/index.html');
  expect(await nodebench('history', directory, '--html', page)).toMatchObject({ exitCode: 0 });
  expect(await readFile(page, 'utf8')).toMatch(/night-6.*<svg/s);
  expect(await nodebench('history', directory, '--check', '--html', directory)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Cannot write'),
  });
}, 30_000);

test('a run with no valid trial exports a failing JUnit file and nothing else', async (context) => {
  const directory = await savedSet(context, syntheticSet({ trial: () => ({ status: 'invalid' }) }));
  expect(await nodebench('export', directory, '--format', 'bencher')).toMatchObject({
    exitCode: 3,
    stdout: '',
  });
  expect((await nodebench('export', directory, '--format', 'junit')).stdout).toMatch(/<(error|failure)/);
});
