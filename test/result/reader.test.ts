import { appendFile, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readResultSet } from '../../src/result/reader.js';
import { probed, savedSet, syntheticSet } from '../support/result-sets.js';

const set = syntheticSet({ rounds: 3, trial: probed });

async function edited(context, file, change) {
  const directory = await savedSet(context, set);
  await writeFile(join(directory, file), change(await readFile(join(directory, file), 'utf8')));
  return directory;
}

test('what was written is read back', async (context) => {
  const directory = await savedSet(context, set);
  expect(await readResultSet(directory)).toEqual({ ...set, directory });
});

test.for(['run.json', 'trials.jsonl'])(
  'a BOM, CRLF and blank lines in %s change nothing',
  async (file, context) => {
    const directory = await edited(context, file, (text) => `\uFEFF${text.replaceAll('\n', '\r\n\r\n')}`);
    expect(await readResultSet(directory)).toEqual({ ...set, directory });
  },
);

test('a torn last line loses that line only, with a warning', async (context) => {
  const { trials, warnings } = await readResultSet(
    await edited(context, 'trials.jsonl', (text) => text.slice(0, -20)),
  );
  expect(trials).toEqual(set.trials.slice(0, -1));
  expect(warnings).toEqual([{ code: 'torn-line', message: expect.stringContaining('trials.jsonl:6') }]);
});

test('a whole last line needs no line end', async (context) => {
  const directory = await edited(context, 'trials.jsonl', (text) => text.trimEnd());
  expect(await readResultSet(directory)).toEqual({ ...set, directory });
});

test('a broken line in the middle is refused with its number', async (context) => {
  const directory = await edited(context, 'trials.jsonl', (text) => text.replace('\n', '\n{"round":\n'));
  await expect(readResultSet(directory)).rejects.toMatchObject({
    code: 'input',
    message: expect.stringContaining('trials.jsonl:2: the line is not JSON'),
  });
});

test('a metric that is not a number is refused with its line and name', async (context) => {
  const directory = await savedSet(context, set);
  const trial = { ...set.trials[0], metrics: { time_s: '1,5' } };
  await appendFile(join(directory, 'trials.jsonl'), `${JSON.stringify(trial)}\n`);
  await expect(readResultSet(directory)).rejects.toThrow(
    /trials\.jsonl:7: metrics\.time_s: .*expected number/,
  );
});

test('a newer format is refused as such, whatever else it changed', async (context) => {
  const directory = await edited(context, 'run.json', () => '{"formatVersion":2}');
  await expect(readResultSet(directory)).rejects.toMatchObject({
    code: 'input',
    message: expect.stringContaining('formatVersion 2, newer than'),
    hint: expect.stringContaining('Upgrade'),
  });
});

test.for(['', 'null', '{"formatVersion":1}'])('a run.json of "%s" is bad input', async (text, context) => {
  await expect(readResultSet(await edited(context, 'run.json', () => text))).rejects.toMatchObject({
    code: 'input',
    message: expect.stringContaining('run.json'),
  });
});

test('a missing folder, or a file in its place, is not a result set', async (context) => {
  const directory = await savedSet(context, set);
  for (const name of ['nothing', 'run.json']) {
    await expect(readResultSet(join(directory, name))).rejects.toThrow('is not a result set');
  }
});

test('a run that died before its first trial has none', async (context) => {
  const directory = await savedSet(context, set);
  await rm(join(directory, 'trials.jsonl'));
  expect(await readResultSet(directory)).toMatchObject({ trials: [], warnings: [{ code: 'no-trials' }] });
});
