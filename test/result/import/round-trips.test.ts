import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { imported } from '../../support/imports.js';

const SEEDED = { seed: 1, numRuns: 30 };

const name = fc.stringMatching(/^[A-Z][a-z]{2,6}[0-9]$/);
const value = fc.integer({ min: 1, max: 2e9 }).map((hundredths) => hundredths / 100);
const values = fc.array(value, { minLength: 1, maxLength: 4 });
/** Each workload's values, by its name. */
const samples = fc.dictionary(name, values, { minKeys: 1, maxKeys: 3, noNullPrototype: true });
const lineEnd = fc.constantFrom('\n', '\r\n');

const rowsOf = (byName) => Object.entries(byName).flatMap(([key, list]) => list.map((each) => [key, each]));

async function readBack(file, text, metric, key = 'workload') {
  const [{ trials }] = await imported({ [file]: text });
  const found = {};
  for (const trial of trials) (found[trial[key]] ??= []).push(trial.metrics[metric]);
  return found;
}

test("a CSV gives the same numbers in any spreadsheet's locale, delimiter and quoting", async () => {
  const style = fc.record({
    locale: fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH'),
    useGrouping: fc.boolean(),
    delimiter: fc.constantFrom(',', ';', '\t'),
    quoted: fc.boolean(),
    bom: fc.boolean(),
    record_delimiter: lineEnd,
  });
  await fc.assert(
    fc.asyncProperty(samples, style, async (expected, { locale, useGrouping, ...options }) => {
      const written = (number) => number.toLocaleString(locale, { useGrouping, minimumFractionDigits: 2 });
      const rows = rowsOf(expected).map(([workload, number]) => [workload, 'time_s', written(number)]);
      const text = stringify([['workload', 'metric', 'value'], ...rows], options);
      expect(await readBack('a.csv', text, 'time_s')).toEqual(expected);
    }),
    { ...SEEDED, numRuns: 60 },
  );
});

test('Go benchmark text gives every value, among the other lines that go test prints', async () => {
  const chatter = fc.constantFrom(
    'PASS',
    'goos: linux',
    '',
    '--- BENCH: BenchmarkX',
    '    x_test.go:9: 5 ns/op',
  );
  await fc.assert(
    fc.asyncProperty(
      samples,
      chatter,
      lineEnd,
      fc.constantFrom(' ', '\t  '),
      async (expected, other, end, gap) => {
        const lines = rowsOf(expected).flatMap(([workload, number]) => [
          other,
          [`Benchmark${workload}`, 1000, 16, 'B/op', number, 'ns/op'].join(gap),
        ]);
        expect(await readBack('a.txt', lines.join(end), 'ns_per_op')).toEqual(expected);
      },
    ),
    SEEDED,
  );
});

test('PerfData names an item by its labels in any order, without those that change from run to run', async () => {
  const items = fc.dictionary(name, fc.tuple(value), { minKeys: 1, maxKeys: 3 });
  const order = fc.shuffledSubarray(['Count', 'Metric', 'Verb'], { minLength: 3 });
  await fc.assert(
    fc.asyncProperty(items, order, fc.nat(), async (byMetric, keys, count) => {
      const dataItems = rowsOf(byMetric).map(([Metric, Perc99]) => {
        const labels = { Count: `${count}`, Metric, Verb: 'GET' };
        return {
          data: { Perc99 },
          unit: 'ms',
          labels: Object.fromEntries(keys.map((key) => [key, labels[key]])),
        };
      });
      expect(await readBack('a.json', JSON.stringify({ version: 'v1', dataItems }), 'Perc99_ms')).toEqual(
        Object.fromEntries(Object.entries(byMetric).map(([metric, list]) => [`${metric}/GET`, list])),
      );
    }),
    SEEDED,
  );
});

test("each of hyperfine's commands keeps the time of every run", async () => {
  await fc.assert(
    fc.asyncProperty(samples, async (expected) => {
      const results = Object.entries(expected).map(([command, times]) => ({ command, times }));
      expect(await readBack('a.json', JSON.stringify({ results }), 'time_s', 'variant')).toEqual(expected);
    }),
    SEEDED,
  );
});
