import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compareVariants } from '../../src/analysis/compare.js';
import { checkResultSet } from '../../src/analysis/gate.js';
import { resolutionSentence, roundsNeededText } from '../../src/analysis/rounds-advice.js';
import { loadJob } from '../../src/job/load.js';
import { renderComparison } from '../../src/report/terminal.js';
import { MAX_ROUNDS } from '../../src/stats/rounds.js';
import { folderWith } from '../support/folder.js';
import { syntheticSet } from '../support/result-sets.js';

const withLostRound = (factor, rounds) =>
  compareVariants(
    syntheticSet({
      variants: { none: 1, static: factor },
      workloads: ['a', 'b'],
      noise: 0.1,
      rounds,
      trial: ({ round }) => (round === 2 ? null : undefined),
    }),
  );

test.each([7, 5])('a large change in %d rounds, one of them lost, lacks the minimum of rounds', (rounds) => {
  const analysis = withLostRound(0.12, rounds);
  const [row] = analysis.comparisons;
  expect(row).toMatchObject({ verdict: 'inconclusive', enoughData: false, minimumRounds: 7 });
  expect([roundsNeededText(row), resolutionSentence(row)]).toEqual(['≥7 valid rounds', '']);
  const text = renderComparison(analysis, { colour: false, details: true }).replace(/\s+/g, ' ');
  expect(text).toContain(
    `With ${rounds - 1} valid rounds, no change could have been shown; that takes at least 7.`,
  );
  expect(text).not.toContain(`${row.roundsNeeded} rounds`);
});

test('too few rounds with no clear change are still sized for the threshold, whatever the change', () => {
  const [row] = withLostRound(1, 7).comparisons;
  expect(row.roundsNeeded).toBeGreaterThan(100);
  expect(roundsNeededText(row)).toBe(`${row.roundsNeeded} rounds`);
  expect(withLostRound(0.12, 7).comparisons[0].roundsNeeded).toBe(row.roundsNeeded);
});

// A round every 30 s, with a day's pause before a resume.
const timed = ({ round }) => ({
  startedAt: new Date(round * 30_000 + (round > 5 ? 864e5 : 0)).toISOString(),
});

test('more rounds are given with the time that they would take', () => {
  const [row] = compareVariants(syntheticSet({ noise: 0.04, trial: timed })).comparisons;
  expect(resolutionSentence(row)).toBe(
    `To resolve a change of 2% takes about ${row.roundsNeeded} rounds (${Math.round(row.roundsNeeded / 2)} min).`,
  );
});

test('past the most rounds that a job may have, the advice is a threshold that they do resolve', () => {
  const set = syntheticSet({ noise: 0.5, trial: timed });
  const { checks, analysis } = checkResultSet(set);
  const [row] = analysis.comparisons;
  expect(row.roundsNeeded).toBeGreaterThan(MAX_ROUNDS);
  expect(roundsNeededText(row)).toBe('too noisy');
  expect(checks.at(-1).message).toMatch(/even 1000 rounds \(8h20m\) resolve only \d\.\d%, not 2%\.$/);
  const [raised] = compareVariants(set, { threshold: 1.001 * row.resolvable }).comparisons;
  expect(raised.roundsNeeded).toBeLessThanOrEqual(MAX_ROUNDS);
});

test('the most rounds advised are the most that a job accepts', async () => {
  const load = (rounds) =>
    loadJob(
      join(
        folderWith({ 'job.yaml': { rounds, variants: [{ name: 'a' }], workloads: [{ name: 'npb-cg' }] } }),
        'job.yaml',
      ),
    );
  expect((await load(MAX_ROUNDS)).spec.rounds).toBe(MAX_ROUNDS);
  await expect(load(MAX_ROUNDS + 1)).rejects.toThrow(/rounds/);
});
