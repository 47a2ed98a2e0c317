import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { folderWith } from '../support/folder.js';
import { sharedData } from '../support/shared-data.js';
import { builtBinary } from '../support/workloads.js';
import { BUILD_TIMEOUT_MS, run } from './programs.js';

const SHORTEST = ['--steps', 20, '--batch', 128];
const ROWS = [
  '31, Private, 1000, HS-grad, 9, Divorced, Sales, Unmarried, White, Male, 0, 0, 35, ?, <=50K',
  '52, Local-gov, 2000, Masters, 14, Widowed, ?, Unmarried, Black, Female, 900, 0, 45, Peru, >50K',
];
const CLEAN = `${ROWS.join('\n')}\n`;
let binary;

beforeAll(async () => {
  binary = await builtBinary('wide-deep');
}, BUILD_TIMEOUT_MS);

async function trainOn(files, args = SHORTEST) {
  return run(binary, ['--data', folderWith(files), ...args]);
}

test('the default settings reach 84% test accuracy on UCI Adult', { timeout: 30_000 }, async (context) => {
  const unpacked = (name) => gunzipSync(readFileSync(sharedData(context, `adult/${name}.gz`)));
  const files = { 'adult.data': unpacked('adult.data'), 'adult.test': unpacked('adult.test') };
  const { result } = await trainOn(files, []);
  expect(result).toMatchObject({ verified: true, data: 'adult' });
  expect(result.accuracy_ratio).toBeGreaterThanOrEqual(0.84);
});

test('accuracy is measured on the test file', async () => {
  const contradicting = `|a comment\n${ROWS[0]}.\n${ROWS[1]}.\n${ROWS[1]}.\n${ROWS[1].replace('>', '<=')}.\n\n`;
  const { result } = await trainOn({ 'adult.data': CLEAN, 'adult.test': contradicting });
  expect(result.accuracy_ratio).toBe(0.75);
});

test('a file saved by a spreadsheet trains to the same loss', async () => {
  const saved = `\uFEFF${ROWS.map((row) => `"${row.replaceAll(', ', '","')}"`).join('\r\n')}`;
  const { loss } = (await trainOn({ 'adult.data': CLEAN, 'adult.test': CLEAN })).result;
  const { result } = await trainOn({ 'adult.data': saved, 'adult.test': CLEAN });
  expect(result).toMatchObject({ verified: true, loss, accuracy_ratio: 1 });
});

test.each([
  ['is empty', '', /adult\.data has no rows/],
  ['is cut short', `${CLEAN}31, Private`, /Line 3 of .*adult\.data has fewer than 15/],
  ['has an extra column', `${ROWS[0]}, 1`, /Line 1 .* more than 15 fields/],
  ['has a header', `age, workclass\n${CLEAN}`, /Line 1 .* lacks a number/],
  ['has other labels', CLEAN.replace('>50K', 'yes'), /Line 2 .* label other than/],
  ['is too long', CLEAN.repeat(50_001), /Line 100001 .* past the limit/],
])('a file that %s is refused with the cause', async (_, content, message) => {
  expect(await trainOn({ 'adult.data': content, 'adult.test': CLEAN })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(message),
  });
});

test('a missing file is named', async () => {
  expect(await trainOn({ 'adult.data': CLEAN })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/Cannot read .*adult\.test: No such file/),
  });
});
