import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { checkCommand } from '../../src/cli/check.js';
import { compareCommand } from '../../src/cli/compare.js';
import { runCommands } from '../support/commands.js';
import { savedSet, syntheticSet } from '../support/result-sets.js';

const nodebench = (...args) => runCommands([compareCommand(), checkCommand()], args);
const SLOWER = { variants: { none: 1, static: 2 } };

// Otherwise these made-up verdicts would land in the summary of the job that runs the tests.
beforeEach(() => void vi.stubEnv('GITHUB_STEP_SUMMARY', ''));
afterEach(() => void vi.unstubAllEnvs());

test('compare exits 0 on a regression, with data on stdout and warnings on stderr', async (context) => {
  const directory = await savedSet(context, syntheticSet({ ...SLOWER, paired: false }));
  const { stdout, stderr, exitCode } = await nodebench('compare', directory, '--format', 'json');
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout).comparisons).toMatchObject([{ verdict: 'worse', paired: false, n: 10 }]);
  expect(stderr).toContain('warning: The trials are not paired');
  expect((await nodebench('compare', directory, '--format', 'markdown')).stdout).toContain('| **worse** |');
});

test('compare exits 3 on incomparable runs, and shows the difference when forced', async (context) => {
  const before = await savedSet(context, syntheticSet());
  const after = await savedSet(context, syntheticSet({ run: { provider: 'process' } }));
  expect(await nodebench('compare', before, after)).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining('--force'),
  });
  expect((await nodebench('compare', before, after, '--force')).stdout).toContain(
    'provider: local → process',
  );
});

test.for([
  [0, 'could still be hiding', {}, []],
  [1, 'Owners: alice', SLOWER, []],
  [0, 'PASS', SLOWER, ['--threshold', '150%']],
  [0, 'PASS', SLOWER, ['--baseline', 'static']],
  [2, 'such as 5%', {}, ['--threshold', '5']],
  [3, 'could not have shown a regression', { rounds: 4 }, []],
  [3, '--allow-unpaired', { paired: false }, []],
  [1, 'FAIL', { ...SLOWER, paired: false }, ['--allow-unpaired']],
  [4, 'INCONCLUSIVE', { noise: 0.1 }, ['--strict']],
])('check exits %i and says "%s"', async ([code, words, options, flags], context) => {
  const { stdout, stderr, exitCode } = await nodebench(
    'check',
    await savedSet(context, syntheticSet(options)),
    ...(flags as string[]),
  );
  expect(exitCode).toBe(code);
  expect((stdout + stderr).replace(/\s+/g, ' ')).toContain(words);
});

test('check writes JUnit and adds to the step summary', async (context) => {
  const directory = await savedSet(context, syntheticSet(SLOWER));
  const [summary, junit] = [join(directory, 'summary.md'), join(directory, 'artifacts/junit.xml')];
  await writeFile(summary, 'earlier step');
  vi.stubEnv('GITHUB_STEP_SUMMARY', summary);
  await nodebench('check', directory, '--junit', junit);
  expect(await readFile(summary, 'utf8')).toMatch(/^earlier step\n## [^]*FAIL/);
  expect(await readFile(junit, 'utf8')).toContain('<failure');
});

test('a JUnit file that cannot be written is bad input, but does not hide a regression', async (context) => {
  for (const [options, exitCode] of [
    [{}, 2],
    [SLOWER, 1],
  ]) {
    const directory = await savedSet(context, syntheticSet(options));
    expect(await nodebench('check', directory, '--junit', directory)).toMatchObject({
      exitCode,
      stderr: expect.stringContaining('Cannot write'),
    });
  }
});

function allocatingSet() {
  const trial = ({ variant }) => ({ metrics: { allocs_per_op: variant === 'none' ? 1 : 50 } });
  const set = syntheticSet({ trial, paired: false });
  set.run.workloads[0].metrics.allocs_per_op = { unit: 'count', better: 'lower' };
  return set;
}

test('a secondary metric that got worse is in the answer, and --metric gates on it', async (context) => {
  const directory = await savedSet(context, allocatingSet());
  const compared = (await nodebench('compare', directory)).stdout.replace(/\s+/g, ' ');
  expect(compared).toContain('Also worse: allocs_per_op +4900% (1 → 50).');
  expect(compared).toMatch(/Answer: .* But allocs_per_op got worse\..* add --metric allocs_per_op\./);
  const check = (...flags) => nodebench('check', directory, '--allow-unpaired', ...flags);
  expect(await check()).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('allocs_per_op +4900%'),
  });
  expect((await check('--metric', 'allocs_per_op', '--metric', 'time_s')).exitCode).toBe(1);
  const json = await nodebench('compare', directory, '--metric', 'allocs_per_op', '--format', 'json');
  expect(JSON.parse(json.stdout).answer).toMatch(
    /^npb-cg is worse under static than under none: allocs_per_op is 4900% higher/,
  );
});

test('--metric with a typo is bad input, and with a metric that was never measured does not pass', async (context) => {
  const directory = await savedSet(context, allocatingSet());
  const check = (name) => nodebench('check', directory, '--allow-unpaired', '--metric', name);
  expect(await check('alloc_per_op')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Did you mean allocs_per_op?'),
  });
  expect((await check('steal_s')).exitCode).toBe(3);
});

test("--metric leaves the job's own threshold for that metric in force", async (context) => {
  const run = { gate: { metrics: [{ metric: 'time_s', threshold: 2 }] } };
  const directory = await savedSet(context, syntheticSet({ ...SLOWER, run }));
  expect((await nodebench('check', directory, '--metric', 'time_s')).exitCode).toBe(0);
});

test('a pass that could not have caught a regression of the threshold says so on its line', async (context) => {
  const directory = await savedSet(context, syntheticSet({ noise: 0.1 }));
  expect((await nodebench('check', directory)).stdout).toMatch(
    /^PASS: too noisy to catch a 2% regression; up to \d/m,
  );
  expect((await nodebench('check', directory, '--threshold', '50%')).stdout).toMatch(
    /^PASS: no regression was found/m,
  );
});

test('--details adds the evidence, and ends with the same answer', async (context) => {
  const directory = await savedSet(context, syntheticSet(SLOWER));
  const [brief, full] = [
    await nodebench('compare', directory),
    await nodebench('compare', directory, '--details'),
  ];
  expect([brief, full].map(({ stdout }) => stdout.includes('\nSpread\n'))).toEqual([false, true]);
  const answerIn = ({ stdout }) => stdout.slice(stdout.indexOf('Answer:')).replace(/\s+/g, ' ');
  expect(answerIn(full)).toBe(answerIn(brief));
});
