import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_KEPT_SERIES, parseExposition } from '../../../src/collect/scrape/exposition.js';

const parse = (text) => parseExposition(text, () => true);
const manySeries = (count) => Array.from({ length: count }, (_, index) => `a{n="${index}"} 1\n`).join('');

test('samples keep their labels, special values and timestamps', () => {
  const { samples, types } = parse(String.raw`# HELP a_total Not a sample{ 1
# TYPE a_total counter
a_total{path="C:\\dir\\n",text="say \"}\",\nthen # go",empty="",} 1.5e+03 1700000000123
b +Inf
c{} -inf
d:e { x = "1" }NaN
`);
  expect(types).toEqual(new Map([['a_total', 'counter']]));
  expect(samples).toEqual([
    {
      name: 'a_total',
      labels: { path: 'C:\\dir\\n', text: 'say "}",\nthen # go' },
      value: 1500,
      timestampMs: 1700000000123,
    },
    { name: 'b', labels: {}, value: Infinity },
    { name: 'c', labels: {}, value: -Infinity },
    { name: 'd:e', labels: { x: '1' }, value: NaN },
  ]);
});

test('a byte order mark, Windows line ends and a missing last line end change nothing', () => {
  expect(parse('\uFEFF# TYPE a gauge\r\na 1\r\n\r\nb 2')).toEqual(parse('# TYPE a gauge\na 1\nb 2\n'));
});

test("OpenMetrics' timestamps are seconds, and its exemplars are skipped", () => {
  const { samples } = parse('a_total 3 1700000000.5 # {trace="x"} 1\n# EOF\n');
  expect(samples).toEqual([{ name: 'a_total', labels: {}, value: 3, timestampMs: 1700000000500 }]);
});

test('every value and timestamp is read exactly, however the line is spaced', () => {
  const value = fc.double().map((number) => number + 0);
  const timestamp = fc.option(fc.integer(), { nil: undefined });
  const gap = fc.constantFrom(' ', '\t', '   ');
  fc.assert(
    fc.property(fc.array(fc.tuple(value, timestamp, gap, fc.constantFrom('', '{}', '{a="b",}'))), (rows) => {
      const lines = rows.map(([number, at, space, labels], index) =>
        [`m${index}${labels}`, `${number}`.replace(/^Infinity/, '+Inf').replace('inity', ''), at ?? ''].join(
          space,
        ),
      );
      expect(parse(lines.join('\n')).samples.map((sample) => [sample.value, sample.timestampMs])).toEqual(
        rows.map((row) => row.slice(0, 2)),
      );
    }),
    { seed: 1 },
  );
});

test('any label value survives its escapes', () => {
  const text = fc.string({ unit: fc.constantFrom(...'\\"\nn{},= #é\r\u2028'.split('')), minLength: 1 });
  fc.assert(
    fc.property(text, text, (a, b) => {
      const quoted = (value) => `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
      expect(parse(`m{a=${quoted(a)},b=${quoted(b)}} 1\n`).samples[0].labels).toEqual({ a, b });
    }),
    { seed: 1 },
  );
});

test.each([
  '<html>',
  'a',
  'a1',
  'a one',
  'a 0x10',
  'a{b="c} 1',
  'a{b=c} 1',
  'a{b="c" d="e"} 1',
  'a 1 2 3',
  '{"ok":true}',
])('the line %s is refused by its number, even among series that nobody wants', (line) => {
  expect(() => parseExposition(`ok 1\n${line}\n`, () => false)).toThrow(
    `line 2 is not a Prometheus sample: ${line}`,
  );
});

test('a series given twice is refused, since it would be counted twice', () => {
  expect(() => parse('a{x="1",y="2"} 1\na{y="2",x="1"} 1\n')).toThrow('line 2 repeats a series of a');
});

test('a million series, too many kept ones and an endless line each meet a stated limit', () => {
  expect(() => parseExposition(manySeries(1_000_000), () => false)).toThrow('limit of 200000 series');
  expect(() => parse(manySeries(MAX_KEPT_SERIES + 1))).toThrow('limit of 20000 series');
  expect(() => parse('a'.repeat(1_000_000))).toThrow('line 1 is longer than the limit');
});

test('an echoed token is hidden in labels, and in an error before the line is cut', () => {
  const token = 't'.repeat(100);
  expect(parseExposition(`a{h="Bearer ${token}"} 1`, () => true, token).samples[0].labels).toEqual({
    h: 'Bearer (hidden)',
  });
  expect(() => parseExposition(`got: ${token}`, () => true, token)).toThrow(/got: \(hidden\)$/);
});
