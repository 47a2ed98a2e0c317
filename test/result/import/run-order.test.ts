import { expect, test } from 'vitest';
import { orderRuns } from '../../../src/result/import/run-order.js';
import { imported } from '../../support/imports.js';

const ordered = (...labels) => orderRuns(labels.map((label) => ({ label, startedAt: undefined })));
const labelsOf = ({ runs }) => runs.map(({ label }) => label);

test.each([
  ['2025-12-31', '2026-01-02'],
  ['nightly-20251231', 'nightly-20260102'],
  ['2025/12/31 00:00', '2026/1/2 0:00'],
  ['2025-12-31T01:00:00+01:00', '2026-01-01T19:00:00-05:00'],
  ['31.12.2025', '2.1.2026'],
  ['31/12/2025', '02/01/2026'],
  ['12/31/25 12:00 AM', '1/2/26 12:00 AM'],
  ['31-Dec-25', '2-Jan-26'],
  ['December 31, 2025', 'Jan 2, 2026'],
])('%s goes before %s', (older, newer) => {
  expect(ordered(newer, older)).toEqual({
    runs: [
      { label: older, startedAt: '2025-12-31T00:00:00.000Z' },
      { label: newer, startedAt: '2026-01-02T00:00:00.000Z' },
    ],
    warnings: [],
  });
});

test('dates that read two ways are refused only where the order depends on it', () => {
  expect(ordered('01/03/2026', '01/02/2026').runs).toEqual([
    { label: '01/02/2026' },
    { label: '01/03/2026' },
  ]);
  expect(() => ordered('01/02/2026', '02/01/2026')).toThrow('its day or its month first');
});

test('build numbers go in order, with a word; other labels stay as they come', () => {
  expect(ordered('#10', '#9')).toMatchObject({ runs: [{ label: '#9' }, { label: '#10' }], warnings: [{}] });
  expect(ordered('2026-01-02', 'rerun', '2026-01-01').warnings[0].message).toContain('"rerun" has no date');
  for (const labels of [
    ['f3a9', '07bc'],
    ['v1.31.12', 'v1.30.11'],
    ['20.10.12', '19.03.15', 'main'],
  ])
    expect(labelsOf(ordered(...labels))).toEqual(labels);
});

test('a file with its newest night first is stored oldest first', async () => {
  const sets = await imported({
    'a.csv': 'run,workload,metric,value\n2026-03-02,w,time_s,2\n2026-03-01,w,time_s,1\n',
  });
  expect(sets.map(({ run, trials }) => [run.sequence, run.ci.build, trials[0].metrics.time_s])).toEqual([
    [0, '2026-03-01', 1],
    [1, '2026-03-02', 2],
  ]);
});

test.each([
  [['v1.10.0', 'v1.11.0', 'v1.9.0'], 'v1.11.0'],
  [['build-10-f3a9', 'build-11-07bc', 'build-9-c41d'], 'build-11-07bc'],
  [['07bc', 'c41d', 'f3a9'], 'f3a9'],
  [['v1.31.0', 'v1.30.9'], 'v1.30.9'],
])('of %j, %s is the newest, with a word', (labels, newest) => {
  const result = ordered(...labels);
  expect(labelsOf(result).at(-1)).toBe(newest);
  expect(result.warnings[0].message).toContain(`"${newest}" counts as the newest`);
});

test('an order that someone chose draws no warning', () => {
  expect(ordered('v1.9.0', 'v1.10.0', 'v1.11.0').warnings).toEqual([]);
  expect(ordered('f3a9', '07bc', 'c41d').warnings).toEqual([]);
});
