import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatCpuList, parseCpuList } from '../../src/base/cpuset.js';
import { formatDuration, parseDurationMs } from '../../src/base/duration.js';
import { parsePercent } from '../../src/base/percent.js';
import { formatCpus, parseBytes, parseMillicores } from '../../src/base/quantity.js';

const SEEDED = { seed: 1, numRuns: 300 };

test.each([
  ['2', 2000],
  ['2.0', 2000],
  ['2000m', 2000],
  ['1500m', 1500],
  ['.5', 500],
  ['1e0', 1000],
  ['1.0001', 1001],
  ['4.35', 4350],
  ['two', undefined],
  ['', undefined],
  ['-1', undefined],
  ['1,5', undefined],
])('CPU quantity %j is %s millicores', (text, millicores) => expect(parseMillicores(text)).toBe(millicores));

test.each([
  ['256Mi', 2 ** 28],
  ['1.5Gi', 1.5 * 2 ** 30],
  ['1G', 1e9],
  ['1E', 1e18],
  ['1e3', 1000],
  ['1GB', undefined],
  ['1gi', undefined],
])('memory quantity %j is %s bytes', (text, bytes) => expect(parseBytes(text)).toBe(bytes));

test.each([
  ['90s', 90_000],
  ['1h30m', 5_400_000],
  ['1m0s', 60_000],
  ['.5ms', 0.5],
  ['10', undefined],
  ['1 h', undefined],
  ['5min', undefined],
])('duration %j is %s ms', (text, ms) => expect(parseDurationMs(text)).toBe(ms));

test.each(['3-1', '0-', 'a', '0,,1', '0-99999999999'])('%j is no CPU list', (text) =>
  expect(parseCpuList(text)).toBeUndefined(),
);

test('CPU lists use ranges, and survive being written and read', () => {
  expect(formatCpuList([0, 2, 3, 4, 7])).toBe('0,2-4,7');
  const sets = fc.uniqueArray(fc.nat(200)).map((cpus) => cpus.sort((a, b) => a - b));
  fc.assert(
    fc.property(sets, (cpus) => {
      expect(parseCpuList(formatCpuList(cpus))).toEqual(cpus);
    }),
    SEEDED,
  );
});

test('every spelling of a CPU amount reads the same', () => {
  fc.assert(
    fc.property(fc.nat(1e6), (millicores) => {
      for (const text of [formatCpus(millicores), (millicores / 1000).toFixed(3), `${millicores}e-3`])
        expect(parseMillicores(text)).toBe(millicores);
    }),
    SEEDED,
  );
});

test('whole seconds under an hour survive being written and read', () => {
  fc.assert(
    fc.property(fc.nat(3599), (seconds) => {
      expect(parseDurationMs(formatDuration(seconds * 1000))).toBe(seconds * 1000);
    }),
    SEEDED,
  );
});

test('a CPU list may be written in any order, with overlaps and spaces', () => {
  const ranges = fc.array(fc.tuple(fc.nat(40), fc.nat(5)), { minLength: 1 });
  fc.assert(
    fc.property(ranges, (spans) => {
      const text = spans.map(([first, more]) => (more ? `${first}-${first + more}` : first)).join(', ');
      const isListed = (cpu) => spans.some(([first, more]) => cpu >= first && cpu <= first + more);
      expect(parseCpuList(`${text}\n`)).toEqual(Array.from({ length: 46 }, (_, cpu) => cpu).filter(isListed));
    }),
    SEEDED,
  );
});

test('every spelling of a memory amount reads the same', () => {
  fc.assert(
    fc.property(fc.nat(2 ** 20), (mebibytes) => {
      const bytes = mebibytes * 2 ** 20;
      const binary = [`${mebibytes * 1024}Ki`, `${mebibytes}Mi`, `${(mebibytes / 1024).toFixed(10)}Gi`];
      for (const text of [...binary, `${bytes}`, `${(bytes / 1e6).toFixed(6)}M`, bytes.toExponential()])
        expect(parseBytes(text)).toBe(bytes);
    }),
    SEEDED,
  );
});

test("a duration's parts add up", () => {
  fc.assert(
    fc.property(fc.nat(99), fc.nat(99), fc.nat(99), fc.nat(9999), (h, m, s, ms) => {
      expect(parseDurationMs(`${h}h${m}m${s}.5s${ms}ms`)).toBe(((h * 60 + m) * 60 + s) * 1000 + 500 + ms);
    }),
    SEEDED,
  );
});

test('a percentage is a fraction, and needs its sign', () => {
  fc.assert(
    fc.property(fc.nat(1e5), fc.constantFrom('%', ' %'), (hundredths, sign) => {
      expect(parsePercent(`${hundredths / 100}${sign}`)).toBeCloseTo(hundredths / 10_000, 12);
      expect(parsePercent(`${hundredths / 100}`)).toBeUndefined();
    }),
    SEEDED,
  );
});

test('any text is either refused or read as a finite amount', () => {
  const text = fc.string({ unit: fc.constantFrom(...'0123456789.-+eEmMiGsh% '.split('')), maxLength: 8 });
  fc.assert(
    fc.property(text, (value) => {
      for (const parse of [parseMillicores, parseBytes, parseDurationMs, parsePercent]) {
        const amount = parse(value) ?? 0;
        expect(Number.isFinite(amount) && amount >= 0).toBe(true);
      }
    }),
    SEEDED,
  );
});
