import { expect, test } from 'vitest';
import { compareVariants } from '../../src/analysis/compare.js';
import { checkResultSet } from '../../src/analysis/gate.js';
import { resolutionSentence, roundsNeededText } from '../../src/analysis/rounds-advice.js';
import { renderComparison } from '../../src/report/terminal.js';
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
  const text = renderComparison(analysis, { colour: false }).replace(/\s+/g, ' ');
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

test('check and compare cap the rounds needed alike', () => {
  const { checks, analysis } = checkResultSet(syntheticSet({ noise: 2 }));
  expect(roundsNeededText(analysis.comparisons[0])).toBe('>9999 rounds');
  expect(checks.at(-1).message).toContain('To resolve a change of 2% takes over 9999 rounds.');
});
