import { expect, test } from 'vitest';
import { formatChange, formatValue } from '../../src/analysis/wording.js';

test.each([
  [0.81234, 's', '812 ms'],
  [0.99971, 's', '1.00 s'],
  [4321, 's', '4320 s'],
  [1500, 'ms', '1.50 s'],
  [0.00002, 's', '20.0 µs'],
  [1720, 'ns/op', '1.72 µs/op'],
  [0, 's', '0'],
  [3 * 2 ** 20, 'bytes', '3.00 MiB'],
  [40, 'count', '40'],
  [12_345, 'count', '12.3k'],
  [-0.25, 'nats', '-0.250 nats'],
])('%f %s reads as %s', (value, unit, text) => {
  expect(formatValue(value, unit)).toBe(text);
});

test('a change carries its sign, as a percentage or in its unit', () => {
  expect(formatChange(0.053, { scale: 'relative', unit: 's' })).toBe('+5.3%');
  expect(formatChange(-0.053, { scale: 'absolute', unit: 's' })).toBe('-53.0 ms');
});

test('a change that rounds to zero has no sign', () => {
  for (const change of [-0.0004, 0, 0.0004])
    expect(formatChange(change, { scale: 'relative', unit: 's' })).toBe('0.0%');
});
