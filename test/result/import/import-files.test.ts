import { readFileSync } from 'node:fs';
import { readdir, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compareVariants } from '../../../src/analysis/compare.js';
import { importFiles } from '../../../src/result/import/import-files.js';
import { imported } from '../../support/imports.js';
import { folderWith } from '../../support/folder.js';
import { sharedData } from '../../support/shared-data.js';

const GO = 'BenchmarkA-8 10 5 ns/op\n';
const names = (items) => items.map(({ name }) => name);
const real = (context, ...paths) =>
  imported(Object.fromEntries(paths.map((path) => [path, readFileSync(sharedData(context, path))])));
const hyperfine = (...results) => JSON.stringify({ results });

test("benchstat's own example gives benchstat's p-values", async (context) => {
  const [set] = await real(context, 'benchstat/old.txt', 'benchstat/new.txt');
  expect(compareVariants(set).comparisons).toMatchObject([
    {
      workload: 'Encode/format=json-48',
      baseline: 'old',
      candidate: 'new',
      paired: false,
      n: 10,
      verdict: 'better',
    },
    { workload: 'Encode/format=gob-48', p: expect.closeTo(0.446, 3) },
  ]);
});

test("a real hyperfine file's commands are its variants", async (context) => {
  const [set] = await real(context, 'results/hyperfine-two.json');
  expect(compareVariants(set).comparisons).toMatchObject([
    { baseline: 'sleep 0.1', metric: 'time_s', verdict: 'worse' },
  ]);
});

test("clusterloader2's PerfData is read, and its all-zero form refused", async (context) => {
  const [{ trials }] = await real(context, 'results/perfdata-cl2-podstartup.json');
  expect(trials[0]).toMatchObject({
    workload: 'create_to_schedule',
    metrics: { Perc50_ms: 0, Perc99_ms: 1000 },
  });
  await expect(real(context, 'results/perfdata-cl2-podstartup-empty.json')).rejects.toThrow('no samples');
});

test('Go text gives units, directions and variants, and loses only its malformed line', async () => {
  const text = [
    'Unit score better=higher',
    'note: before',
    'BenchmarkA',
    'BenchmarkA-8 \t 10\t 5.5 ns/op 3 MB/s 7 score',
    'BenchmarkA-8 10 some log output',
    'note: after',
    'BenchmarkA-8 10 6 ns/op',
    'PASS',
  ];
  const [{ run, trials }] = await imported({ 'bench.txt': text.join('\r\n') });
  expect(trials).toMatchObject([
    { variant: 'before', workload: 'A-8', metrics: { ns_per_op: 5.5, MB_per_s: 3, score: 7 } },
    { variant: 'after', metrics: { ns_per_op: 6 } },
  ]);
  expect(Object.values(run.workloads[0].metrics).map(({ better }) => better)).toEqual([
    'lower',
    'higher',
    'higher',
  ]);
  expect(run.warnings).toMatchObject([{ message: expect.stringContaining('line 5') }]);
});

test('Go benchmarks of one name in two packages stay apart', async () => {
  const [{ run }] = await imported({ 'bench.txt': `pkg: x\n${GO}pkg: y\n${GO}` });
  expect([names(run.variants), names(run.workloads)]).toEqual([['default'], ['x.A-8', 'y.A-8']]);
});

test("hyperfine's failed runs are kept as failed, and two files' only commands are compared", async () => {
  const [{ trials }] = await imported({
    'old.json': hyperfine({ command: './old', times: [1, 0.1], exit_codes: [0, 1] }),
    'new.json': hyperfine({ command: './new', times: [2] }),
  });
  expect(trials.map(({ variant, workload, status }) => `${variant} ${workload} ${status}`)).toEqual([
    'old command ok',
    'old command failed',
    'new command ok',
  ]);
});

test('a PerfData item of zeros is left out, and counts do not name an item', async () => {
  const dataItems = [
    { data: { Perc50: 0 }, unit: 'ms', labels: { Metric: 'idle' } },
    { data: { batch: 90 }, unit: 'pods/min', labels: { datatype: 'throughput', Count: '12' } },
  ];
  const [{ run }] = await imported({ 'perf.json': JSON.stringify({ dataItems }) });
  expect(run.workloads).toMatchObject([
    { name: 'throughput', metrics: { batch_pods_per_min: { better: 'higher' } } },
  ]);
  expect(run.warnings).toMatchObject([{ code: 'no-samples' }]);
});

test('files of one name take the names of their folders', async () => {
  const [{ run }] = await imported({ 'main/bench.txt': GO, 'patch/bench.txt': GO });
  expect(names(run.variants)).toEqual(['main', 'patch']);
});

test.each([
  ['{"results": [', 'not valid JSON'],
  ['{"results": [{"command": "x", "mean": 1}]}', 'results[0].times'],
  ['{"dataItems": null}', 'holds no values'],
  ['[]', 'neither "results" nor "dataItems"'],
  ['PASS\nok  pkg 0.1s\n', 'found no CSV header, Go benchmark lines'],
])('%j is refused with its cause', async (text, message) => {
  await expect(imported({ file: text })).rejects.toThrow(message);
});

test.each([
  ['4000000 lines', '\r'.repeat(4_000_001)],
  ['32 MiB for JSON and Go text', `{${' '.repeat(2 ** 25)}`],
])('a file past the limit of %s is refused unparsed', async (limit, text) => {
  await expect(imported({ file: text })).rejects.toThrow(`over the limit of ${limit}`);
});

test('a refused import writes nothing, and a second one overwrites nothing', async () => {
  const folder = folderWith({ 'good.txt': GO, 'huge.txt': '' });
  const [good, huge, out] = ['good.txt', 'huge.txt', 'out'].map((name) => join(folder, name));
  await truncate(huge, 2 ** 30);
  await expect(importFiles([good, huge], { out })).rejects.toThrow('over the limit');
  await expect(importFiles([good, `${good}x`], { out })).rejects.toThrow('no such file');
  expect(await readdir(folder)).not.toContain('out');
  await importFiles([good], { out });
  await expect(importFiles([good], { out })).rejects.toThrow('already holds');
});
