import { expect, test } from 'vitest';
import { compareRuns, compareVariants } from '../../../src/analysis/compare.js';
import { imported } from '../../support/imports.js';

const line = (name, nanoseconds) => `Benchmark${name}-2   \t    1000\t       ${nanoseconds} ns/op\n`;
const runs = (name, level) => [0, 1, 2, 3, 4, 5].map((n) => line(name, level + n / 10)).join('');
const codes = ({ run }) => run.warnings.map(({ code }) => code);
const outline = ({ trials }) =>
  trials.map(
    ({ variant, workload, reason, metrics }) => `${variant} ${workload} ${reason ?? metrics.ns_per_op}`,
  );

// Laid out as Go 1.26 prints benchmarks that print, log, fail and panic.
const NOISY = `pkg: example.test/a
seed: 1
BenchmarkPrints-2   \tseed: 2
    1000\t        58.5 ns/op
BenchmarkPrints-2   \tseed: 3
2026/01/02 03:04:05 starting 3 workers
    1000\t        91 ns/op
.BenchmarkDots-2    \t.    1000\t       122.5 ns/op
BenchmarkLogs-2     \t    1000\t       111 ns/op\t               NaN hits/op
--- BENCH: BenchmarkLogs-2
    a_test.go:7: BenchmarkOld-2 \t 5\t 7 ns/op
--- FAIL: BenchmarkFirst
    a_test.go:9: wrong sum
BenchmarkLater-2    \t--- FAIL: BenchmarkLater-2
    a_test.go:10: too late
--- FAIL: BenchmarkSub/bad
    a_test.go:11: no
--- FAIL: BenchmarkSub
BenchmarkPanics-2   \tpanic: boom

exit status 2
FAIL\texample.test/a\t0.035s
`;
const asEvents = (text) =>
  text
    .split(/(?<=[\n\t])/)
    .map((Output) => `${JSON.stringify({ Action: 'output', Package: 'example.test/a', Output })}\n`)
    .join('');

test.each([
  ['text', NOISY],
  ['-json', asEvents(NOISY)],
])("values are found around a benchmark's own output, and failures become trials, in %s", async (_, file) => {
  const [set] = await imported({ file });
  expect(outline(set)).toEqual([
    'default Prints-2 58.5',
    'default Prints-2 91',
    'default Dots-2 122.5',
    'default Logs-2 111',
    'default First-2 The benchmark failed: a_test.go:9: wrong sum',
    'default Later-2 The benchmark failed: a_test.go:10: too late',
    'default Sub/bad-2 The benchmark failed: a_test.go:11: no',
    'default Panics-2 The benchmark crashed: panic: boom',
  ]);
  expect(codes(set)).toEqual(['go-test-failed', 'impossible-values']);
});

test('a package that does not build draws a warning', async () => {
  const [set] = await imported({ file: `${line('A', 1)}FAIL\texample.test/b [build failed]\n` });
  expect(set.run.warnings[0].message).toContain('line 2: go test failed');
});

test.each([
  ['between benchmarks', `${runs('Get', 50)}cache: cold\n${runs('Put', 99)}`],
  ['between repetitions', `${runs('Get', 50)}${line('Put', 99)}cache: cold\n${runs('Put', 99)}`],
  ['under -v', `BenchmarkGet\nseed: 1\n${runs('Get', 50)}seed: 2\n${runs('Get', 50)}${runs('Put', 99)}`],
])('a log line %s makes no variant', async (_, text) => {
  const [set] = await imported({ 'old.txt': text, 'new.txt': text });
  expect(compareVariants(set).comparisons.map(({ candidate, verdict }) => `${candidate} ${verdict}`)).toEqual(
    ['new same', 'new same'],
  );
});

test('a name that two packages share in one file still matches the other file', async () => {
  const [set] = await imported({
    'old.txt': `pkg: a\n${runs('Put', 100)}`,
    'new.txt': `pkg: a\n${runs('Put', 150)}pkg: b\n${runs('Put', 900)}`,
  });
  expect(compareVariants(set).comparisons[0]).toMatchObject({
    workload: 'a.Put-2',
    verdict: 'worse',
    change: expect.closeTo(0.5),
  });
});

test('another CPU is named between variants, and makes two imports incomparable', async () => {
  const files = { 'old.txt': `cpu: One\n${runs('Put', 100)}`, 'new.txt': `cpu: Two\n${runs('Put', 140)}` };
  const [set] = await imported(files);
  expect(set.run.warnings).toMatchObject([
    { message: expect.stringContaining('cpu is "One" in "old" and "Two" in "new"') },
  ]);
  const [[before], [after]] = await Promise.all(Object.values(files).map((file) => imported({ file })));
  expect(() => compareRuns(before, after)).toThrow('incomparable');
});

test('an exact unit draws a word', async () => {
  const [set] = await imported({
    file: 'Unit image-bytes assume=exact\nBenchmarkImage 1 2000 image-bytes\n',
  });
  expect(codes(set)).toEqual(['not-exact']);
});
