import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkHistory } from '../../../src/analysis/history/check-history.js';
import { readHistory } from '../../../src/analysis/history/read-history.js';
import { syntheticSet } from '../../support/result-sets.js';
import { folderWith } from '../../support/folder.js';

function filesOf(runs) {
  return Object.fromEntries(
    Object.entries(runs).flatMap(([folder, run]) => {
      const set = syntheticSet({ run });
      return [
        [`${folder}/run.json`, JSON.stringify(set.run)],
        [`${folder}/trials.jsonl`, set.trials.map((trial) => JSON.stringify(trial)).join('\n')],
      ];
    }),
  );
}
const labels = async (root) => (await readHistory(root)).runs.map(({ label }) => label);

test('runs at any depth are ordered by their start, and otherwise by name with numbers as numbers', async () => {
  const timed = { a: { startedAt: '2026-02-01T00:00:00Z' }, 'z/deep': { startedAt: '2026-01-01T00:00:00Z' } };
  const root = folderWith(filesOf({ ...timed, 'build-10': {}, 'build-9': {} }));
  expect(await labels(root)).toEqual(['build-9', 'build-10', 'z/deep', 'a']);
});

test('a folder that is itself the only run goes by the name of its job', async () => {
  expect(await labels(join(folderWith(filesOf({ one: {} })), 'one'))).toEqual(['synthetic']);
});

test('a link to a run or back to the top adds nothing', async () => {
  const root = folderWith(filesOf({ one: {}, two: {} }));
  await symlink('two', join(root, 'latest'));
  await symlink('.', join(root, 'loop'));
  expect(await labels(root)).toEqual(['one', 'two']);
});

test('a run in a newer format is left out with a warning, and keeps the gate from passing', async () => {
  const runs = Object.fromEntries(
    [1, 2, 3, 4, 5, 6, 7].map((night) => [night, night === 7 ? { formatVersion: 2 } : {}]),
  );
  const history = await readHistory(folderWith(filesOf(runs)));
  expect(history.warnings).toMatchObject([{ message: expect.stringContaining('formatVersion 2') }]);
  expect(checkHistory(history)).toMatchObject({
    outcome: 'incomplete',
    problems: [expect.stringContaining('could not be read')],
  });
});

test('an empty folder and a plain file are refused with what to do', async () => {
  const root = folderWith({ 'nightly.csv': '' });
  await expect(readHistory(root)).rejects.toThrow('no result set below');
  await expect(readHistory(join(root, 'nightly.csv'))).rejects.toMatchObject({
    code: 'input',
    hint: expect.stringContaining('import'),
  });
});

test('history says when only the alphabet picks the newest run', async () => {
  const warningsOf = async (runs) => (await readHistory(folderWith(filesOf(runs)))).warnings;
  expect(await warningsOf({ f3a9: {}, '07bc': {} })).toMatchObject([{ code: 'run-order' }]);
  expect(await warningsOf({ 'v1.9': {}, 'v1.10': {} })).toEqual([]);
  expect(await warningsOf({ f3a9: {}, '07bc': { startedAt: '2026-01-01T00:00:00Z' } })).toEqual([]);
});

test("history repeats what the newest run's import warned of", async () => {
  const warned = (message) => ({ provider: 'import', warnings: [{ code: 'direction-assumed', message }] });
  const { warnings } = await readHistory(folderWith(filesOf({ n1: warned('old'), n2: warned('new') })));
  expect(warnings.map(({ message }) => message)).toEqual(['new']);
});
