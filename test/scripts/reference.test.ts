import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { keyList } from '../../scripts/reference/keys.js';
import { PARTS, referencePages, refreshed } from '../../scripts/reference/pages.js';
import { nameOf } from '../../src/features/objection.js';
import { NODE_FEATURES } from '../../src/features/table.js';
import { LOAD_METRICS, STANDARD_METRICS } from '../../src/result/standard-metrics.js';

const pages = new Map(referencePages().map((path) => [basename(path), readFileSync(path, 'utf8')]));
const missingFrom = (page, names) =>
  names.filter((name) => !new RegExp(`\`${name}[\`:]`).test(pages.get(page)));

test.for([...pages])('%s is current', async ([, text]) => {
  expect(text, 'run: npm run docs').toBe(await refreshed(text));
});

test.for(Object.keys(PARTS))('one page has the part %s, and an edit of it would be noticed', async (name) => {
  const mark = `<!-- generated:${name} -->`;
  const holders = [...pages.values()].filter((text) => text.includes(mark));
  expect(holders).toHaveLength(1);
  const edited = holders[0].replace(mark, `${mark}\n\nStale.`);
  expect(await refreshed(edited)).not.toContain('Stale.');
});

test('a key without a description is refused', () => {
  expect(() => keyList({ properties: { fresh: { type: 'string' } } })).toThrow(/fresh has no description/);
});

test('a key is explained again where its meaning or default differs', () => {
  const shown = new Set();
  const listed = (size) =>
    keyList({ properties: { size: { description: 'How large.', default: size } } }, shown);
  expect([1, 1, 2].map((size) => listed(size))).toEqual([
    '- `size`: How large. Default: `1`.',
    '- As above: `size`.',
    '- `size`: How large. Default: `2`.',
  ]);
});

// The code holds these names but no words for them, so their tables are written by hand.
test('every standard metric and node feature is explained', () => {
  expect(
    missingFrom('metrics.md', [...Object.keys({ ...STANDARD_METRICS, ...LOAD_METRICS }), 'planted_s']),
  ).toEqual(['planted_s']);
  expect(
    missingFrom(
      'features.md',
      NODE_FEATURES.map(({ setting }) => nameOf(setting)),
    ),
  ).toEqual([]);
});
