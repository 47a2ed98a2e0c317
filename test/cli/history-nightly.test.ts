import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DOMParser } from 'linkedom';
import { expect, test } from 'vitest';
import { historyCommand } from '../../src/cli/history.js';
import { runCommands } from '../support/commands.js';
import { savedNights } from '../support/nights.js';
import { syntheticSet } from '../support/result-sets.js';

const history = (...args) => runCommands([historyCommand()], ['history', ...args]);
const flat = (text) => text.replace(/\s+/g, ' ');
const slowFrom = (first) => (night) => ({ variants: { none: night < first ? 1 : 1.3 } });
const startedDaysAgo = (days) => () => ({
  run: { startedAt: new Date(Date.now() - days * 86_400_000).toISOString() },
});

test('a failure ends with the flag that accepts it, on its first night or later', async () => {
  for (const first of [11, 8]) {
    const root = savedNights(12, slowFrom(first));
    const { exitCode, stdout } = await history(root, '--check');
    expect(exitCode).toBe(1);
    expect(flat(stdout)).toContain(`accept it with --baseline night-${first},`);
    expect((await history(root, '--baseline', `night-${first}`)).exitCode).toBe(0);
  }
});

test('each failing series gets its cause, and the baseline that is offered clears them all', async () => {
  const nights = (second) => (night) => ({
    variants: { none: night < 8 ? 1 : 1.3, static: night < second ? 1 : 2 },
  });
  expect(flat((await history(savedNights(20, nights(14)), '--check')).stdout)).toMatch(
    /FAIL.*At night-8: .* none time_s got worse.*At night-14: .*--baseline night-14,/,
  );
  const root = savedNights(20, nights(19));
  expect(flat((await history(root, '--check')).stdout)).toContain('--baseline night-19,');
  const accepted = await history(root, '--baseline', 'night-19');
  expect(accepted.exitCode).toBe(0);
  expect(flat(accepted.stdout)).toMatch(
    /none time_s is accepted at \S+ against the runs before, and \+\d\d\.\d% against the first/,
  );
});

test('a pass says when the nights are too noisy to catch a regression of the threshold', async () => {
  const answer = async (noise) =>
    flat(
      (
        await history(
          savedNights(12, () => ({ noise })),
          '--check',
        )
      ).stdout,
    );
  expect(await answer(0.1)).toMatch(/PASS: .* too noisy to catch one of 2%; up to \+\d+\.\d% \(npb-cg/);
  expect(await answer(0.001)).toContain('PASS: no regression was found. One up to the threshold');
});

/** What a reader sees without unfolding anything. */
const answerOf = async (...args) =>
  (await history(...args, '--format', 'markdown')).stdout.split('<details>')[0];

test("a pass names a workload's other metric that got worse, from its first night until it is accepted", async () => {
  const [workload] = syntheticSet().run.workloads;
  const metrics = { ...workload.metrics, allocs: { unit: 'count', better: 'lower' } };
  const allocating = (first) =>
    savedNights(20, (night) => ({
      noise: 0.001,
      run: { workloads: [{ ...workload, metrics }] },
      trial: (_, normal) => ({ metrics: { allocs: (night < first ? 100 : 300) + normal() / 10 } }),
    }));
  for (const first of [19, 14, 6]) {
    const root = allocating(first);
    expect((await history(root, '--check')).exitCode).toBe(0);
    expect(await answerOf(root, '--check')).toMatch(
      /PASS: no regression was found in the gating metrics.*Also worse: \S+ \S+ allocs \+200%/s,
    );
    expect(await answerOf(root)).toContain('Also worse');
    expect(await answerOf(root, '--baseline', `night-${first}`)).not.toContain('Also worse');
  }
  expect(await answerOf(allocating(20), '--check')).not.toContain('Also worse');
});

test('a pass does not deny a loss that the nights show together, until it is accepted or made good', async () => {
  const nights = (level) =>
    savedNights(60, (night) => ({ variants: { none: level(night) * (1 + 0.02 * Math.sin(night * 2.4)) } }));
  const small = nights((night) => (night < 30 ? 1 : 1.05));
  const lostGain = nights((night) => (night >= 15 && night < 30 ? 0.7 : 1));
  for (const root of [small, lostGain]) {
    expect((await history(root, '--check')).exitCode).toBe(0);
    expect(await answerOf(root, '--check')).toMatch(/PASS: .*loss still stands.*At night-30: .* got worse/s);
    expect(await answerOf(root, '--baseline', 'night-30')).toContain('PASS: no regression was found');
  }
  const mended = nights((night) => (night >= 15 && night < 30 ? 1.3 : 1));
  expect(await answerOf(mended, '--check')).toContain('PASS: no regression was found');
});

test('without --check, the answer names a jump that is too new to be a step', async () => {
  expect(await answerOf(savedNights(12, slowFrom(11)))).toMatch(/would fail --check: .* is \+[23]\d/);
  for (const first of [8, 12])
    expect(await answerOf(savedNights(12, slowFrom(first)))).not.toContain('would fail');
});

test('the answer names the losses that --baseline accepts, and no others', async () => {
  const root = savedNights(12, (night) => ({ variants: { none: 1, static: night < 11 ? 1 : 1.3 } }));
  const answer = await answerOf(root, '--baseline', 'night-11');
  expect(answer).toMatch(/aggressor static time_s is accepted at \+[23]\d/);
  expect(answer).not.toContain('aggressor none time_s');
});

test('in a terminal too, a pass ends with the series that stopped and the runs that were skipped', async () => {
  const root = savedNights(12, (night) => ({ workloads: night < 9 ? ['a', 'b'] : ['a'] }));
  rmSync(join(root, 'night-1/run.json'));
  expect(flat((await history(root, '--check')).stdout)).toMatch(
    /PASS.*Last measured in night-8: b\/aggressor.*Could not be read: night-1\./,
  );
});

test('a workload whose trials all failed tonight is one problem', async () => {
  const root = savedNights(8, (night) => ({
    workloads: ['a', 'b'],
    trial: ({ workload }) => (night === 7 && workload === 'b' ? null : undefined),
  }));
  const { check } = JSON.parse((await history(root, '--check', '--format', 'json')).stdout);
  expect(check.problems).toEqual([expect.stringContaining('too few valid trials of b/aggressor')]);
});

test('a steady drift is reported as one', async () => {
  const root = savedNights(40, (night) => ({ variants: { none: 1.005 ** night } }));
  expect(flat((await history(root)).stdout)).toMatch(
    /None in the gating.*From night-0 to night-39: .* drifted and got worse/,
  );
  const [series] = JSON.parse((await history(root, '--format', 'json')).stdout).series;
  expect(series).toMatchObject({
    changePoints: [],
    drifts: [{ index: 0, lastIndex: 39, verdict: 'worse', change: expect.closeTo(0.21, 1) }],
  });
});

test('--max-age fails when runs have stopped coming, with or without --check', async () => {
  const stale = savedNights(7, startedDaysAgo(3));
  for (const flags of [[], ['--check']]) {
    expect(await history(stale, '--max-age', '2d', ...flags)).toMatchObject({
      exitCode: 3,
      stdout: expect.stringContaining('started 3 days ago, and --max-age is 2 days'),
    });
    expect((await history(stale, '--max-age', '3d1h', ...flags)).exitCode).toBe(0);
  }
  expect((await history(savedNights(1), '--max-age', '1h')).exitCode).toBe(0);
  for (const age of ['2', '0d', 'two days'])
    expect((await history(stale, '--max-age', age)).exitCode).toBe(2);
});

test('--max-age takes a label that is a date for the start, and fails without either', async () => {
  const labelled = (build) => savedNights(1, () => ({ run: { startedAt: undefined, ci: { build } } }));
  const today = new Date().toISOString().slice(0, 10);
  expect((await history(labelled(today), '--max-age', '2d')).exitCode).toBe(0);
  expect((await history(labelled('2020-01-01'), '--max-age', '2d')).stdout).toContain('stopped coming');
  expect(await history(labelled('12'), '--max-age', '2d')).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining('no start time'),
  });
});

const DAMAGE = {
  'garbage for run.json': (folder) => writeFileSync(join(folder, 'run.json'), 'garbage'),
  'no run.json': (folder) => rmSync(join(folder, 'run.json')),
  'a cut run.json': (folder) =>
    writeFileSync(join(folder, 'run.json'), readFileSync(join(folder, 'run.json')).subarray(0, 200)),
  'broken trials': (folder) => writeFileSync(join(folder, 'trials.jsonl'), 'one\ntwo\n'),
};

test.for(Object.entries(DAMAGE))(
  'a run with %s is named and skipped, and fails only as the newest',
  async ([, damage]) => {
    for (const [night, exitCode] of [
      ['night-2', 0],
      ['night-10', 3],
    ]) {
      const root = savedNights(11);
      damage(join(root, night));
      expect(await history(root, '--check')).toMatchObject({
        exitCode,
        stdout: expect.stringContaining(`${night} could not be read`),
        stderr: expect.stringContaining(night),
      });
    }
  },
);

test('a damaged run that only its name could date must be named like the others', async () => {
  const root = savedNights(8);
  renameSync(join(root, 'night-7'), join(root, 'latest'));
  DAMAGE['garbage for run.json'](join(root, 'latest'));
  expect((await history(root, '--check')).exitCode).toBe(3);
});

test('--metric shows and gates another metric, and a misspelt one is refused', async () => {
  const root = savedNights(8, (night) => ({
    trial: () => ({ metrics: { cpu_s: night < 7 ? 1 : 2, wall_s: 1 } }),
  }));
  expect(await history(root, '--check')).toMatchObject({
    exitCode: 0,
    stdout: expect.not.stringContaining('cpu_s'),
  });
  expect(await history(root, '--check', '--metric', 'cpu_s', '--metric', 'wall_s')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/wall_s.*none cpu_s is \+100%/s),
  });
  expect(await history(root, '--metric', 'cpu')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('cpu_s'),
  });
});

test('--junit fails the regression and skips the new series', async () => {
  const root = savedNights(8, (night) => ({ variants: night < 7 ? { none: 1 } : { none: 2, 'a<b': 1 } }));
  const path = join(root, 'out/junit.xml');
  expect((await history(root, '--junit', path)).exitCode).toBe(1);
  const document = new DOMParser().parseFromString(readFileSync(path, 'utf8'), 'text/xml');
  const names = (tag) =>
    [...document.querySelectorAll(tag)].map((node) => node.parentNode.getAttribute('name'));
  expect(names('failure')).toEqual(
    ['rolling', 'pinned'].map((each) => `npb-cg/aggressor none time_s: ${each} baseline`),
  );
  expect([names('skipped').length, names('error').length]).toEqual([4, 0]);
});

test('Markdown gives the answer in at most 15 lines, and folds the rest', async () => {
  const workloads = Array.from({ length: 12 }, (_, at) => `*w${at}*`);
  const root = savedNights(12, (night) => ({
    ...slowFrom(8)(night),
    workloads: workloads.slice(night < 11 ? 0 : 1),
  }));
  DAMAGE['no run.json'](join(root, 'night-1'));
  const { stdout, exitCode } = await history(root, '--check', '--format', 'markdown');
  const [shown, folded] = stdout.split('<details>');
  expect(exitCode).toBe(1);
  expect(shown.split('\n').length).toBeLessThanOrEqual(15);
  expect(shown).toMatch(/FAIL.*\\\*w1\\\*.*Last measured in night-10.*night-1\./s);
  expect(folded).toMatch(/\| pinned \|.*<\/details>/s);
});

test('--html links to a report that lies below the page, and makes the others', async () => {
  const root = savedNights(3, (night) => ({ trial: () => (night > 0 ? { log: 'logs/a.log' } : undefined) }));
  writeFileSync(join(root, 'night-0/report.html'), '<title>own · nodebench</title>');
  writeFileSync(join(root, 'night-1/report.html'), '<title>a dead end · nodebench</title>');
  const linked = async (page) => {
    expect((await history(root, '--html', page)).stderr).toBe(`Wrote ${page}\n`);
    return [...new Set(readFileSync(page, 'utf8').match(/(?<=href=")[^"]+report\.html/g))].sort((a, b) =>
      a.localeCompare(b),
    );
  };
  expect(await linked(join(root, 'index.html'))).toEqual([
    'index-runs/night-1/report.html',
    'index-runs/night-2/report.html',
    'night-0/report.html',
  ]);
  expect(readdirSync(join(root, 'night-2'))).not.toContain('report.html');

  const links = await linked(join(root, '../site/index.html'));
  const published = join(root, '../published');
  cpSync(join(root, '../site'), published, { recursive: true });
  expect(
    [...links, 'index-runs/night-2/logs/a.log'].map((link) => existsSync(join(published, link))),
  ).toEqual(Array(4).fill(true));
});

test('a pass names the jobs in the folder that it did not check', async () => {
  const root = savedNights(16, (night) => ({ run: { name: night % 2 ? 'odd' : 'even' } }));
  expect(await answerOf(root, '--check')).toMatch(/PASS.*Only the job "odd" was checked, not "even"/s);
  expect(
    await answerOf(
      savedNights(8, () => ({})),
      '--check',
    ),
  ).not.toContain('Only the job');
});
