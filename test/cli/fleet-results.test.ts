import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseHTML } from 'linkedom';
import { expect, test } from 'vitest';
import { checkCommand } from '../../src/cli/check.js';
import { compareCommand } from '../../src/cli/compare.js';
import { exportCommand } from '../../src/cli/export.js';
import { reportCommand } from '../../src/cli/report.js';
import { writeFleetIndex } from '../../src/result/fleet.js';
import { writeRun, writeTrials } from '../../src/result/writer.js';
import { folderWith } from '../support/folder.js';
import { runCommands } from '../support/commands.js';
import { syntheticSet } from '../support/result-sets.js';

const nodebench = (...args) =>
  runCommands([compareCommand(), checkCommand(), reportCommand(), exportCommand()], args);

/** By target: the candidate's time against the baseline's, or the error that it failed with. */
async function fleetFolder(outcomes) {
  const directory = folderWith();
  const targets = [];
  for (const [name, outcome] of Object.entries(outcomes)) {
    const isError = typeof outcome === 'string';
    targets.push({ name, failure: isError ? { message: outcome, at: '2025-01-01T00:00:00Z' } : undefined });
    if (isError) continue;
    const { run, trials } = syntheticSet({ variants: { none: 1, static: outcome } });
    mkdirSync(join(directory, name));
    await writeRun(join(directory, name), run);
    await writeTrials(join(directory, name), trials);
  }
  await writeFleetIndex(directory, { formatVersion: 1, name: 'nightly', seed: 1, targets });
  return directory;
}

const comparisonsOf = async (...folders) =>
  JSON.parse((await nodebench('compare', ...folders, '--format', 'json')).stdout).comparisons;

test("compare gives each target's own comparisons, and sets them side by side", async () => {
  const folder = await fleetFolder({ small: 0.7, big: 1.3, gone: 'No answer.' });
  const all = await comparisonsOf(folder);
  const alone = await comparisonsOf(join(folder, 'big'));
  expect(all.filter(({ target }) => target === 'big')).toEqual(
    alone.map((row) => ({ target: 'big', ...row })),
  );
  const { exitCode, stdout } = await nodebench('compare', folder);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(
    /Side by side: static against none\n.*\n.* small +-\d.* better\n.* big +\+\d.* worse\n/,
  );
  expect(stdout).toContain('- gone: No answer.');
  expect((await nodebench('compare', folder, '--format', 'markdown')).stdout).toMatch(/\| big \| \+\d/);
});

test('two runs are compared target by target, and never a whole job with one target', async () => {
  const [before, after] = [await fleetFolder({ a: 1, b: 1 }), await fleetFolder({ c: 1, a: 1.5 })];
  const worse = (await comparisonsOf(before, after)).filter(
    ({ verdict, gating }) => gating && verdict === 'worse',
  );
  expect(worse.map(({ target, candidate }) => [target, candidate])).toEqual([['a', 'after/static']]);
  expect((await nodebench('compare', before, after)).stdout).toMatch(/- b: .* has no results for it/);
  for (const args of [
    ['compare', before, join(after, 'a')],
    ['export', before, '--format', 'csv'],
  ])
    expect(await nodebench(...args)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("one target's folder"),
    });
});

test.for([
  [{ a: 0.7, b: 0.8 }, 0, 'failures="0" errors="0"'],
  [{ a: 0.7, b: 'No answer.' }, 3, 'failures="0" errors="1"'],
  [{ a: 'No answer.', b: 1.3 }, 1, 'failures="1" errors="1"'],
  [{ a: 'No answer.' }, 3, 'failures="0" errors="1"'],
])('check of %j exits %i', async ([outcomes, exitCode, totals]) => {
  const folder = await fleetFolder(outcomes);
  expect((await nodebench('check', folder, '--junit', join(folder, 'j.xml'))).exitCode).toBe(exitCode);
  expect(readFileSync(join(folder, 'j.xml'), 'utf8')).toContain(totals);
});

test('a damaged target never passes, and costs only itself', async () => {
  const folder = await fleetFolder({ a: 0.7, b: 0.7 });
  writeFileSync(join(folder, 'b/run.json'), '{');
  const { exitCode, stdout } = await nodebench('check', folder);
  expect([exitCode, stdout]).toEqual([3, expect.stringMatching(/ a +PASS\n +b +INCOMPLETE/)]);
});

test("the report draws every target's effect, links to its own report, and shows an error as text", async () => {
  const folder = await fleetFolder({ small: 0.7, big: 1.3, gone: '<script>x</script>' });
  expect((await nodebench('report', folder)).exitCode).toBe(0);
  const { document } = parseHTML(readFileSync(join(folder, 'report.html'), 'utf8'));
  expect(document.querySelector('svg').textContent).toMatch(/· small.*· big.*better.*worse/);
  expect(document.querySelector('script')).toBeNull();
  expect(document.querySelector('#target-gone').textContent).toContain('<script>x</script>');
  const links = [...document.querySelectorAll('main a:not(.save)')].map((link) => link.getAttribute('href'));
  expect(links).toEqual(['./small/report.html', './big/report.html']);
  for (const link of links) expect(readFileSync(join(folder, link), 'utf8')).toContain('Verdicts');
});

test('each target has its answer, the worst first, in every format', async () => {
  const folder = await fleetFolder({ small: 0.7, big: 1.3 });
  const print = async (...flags) => (await nodebench('compare', folder, ...flags)).stdout;
  const [markdown] = (await print('--format', 'markdown')).split('<details>');
  for (const text of [
    await print(),
    await print('--details'),
    markdown,
    JSON.parse(await print('--format', 'json')).answer,
  ])
    expect(text).toMatch(/big: npb-cg is worse[^]*small: npb-cg is better/);
});
