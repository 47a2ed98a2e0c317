import { comparisonName, verdictName } from '../analysis/answer/verdict-sentences.js';
import type { Analysis } from '../analysis/compare.js';
import type { Comparison, Verdict } from '../analysis/comparison.js';
import { confounderOf, type Finding } from '../analysis/findings.js';
import {
  hasTooFewRounds,
  lacksOnlyMinimum,
  minimumSentence,
  roundsNeededText,
} from '../analysis/rounds-advice.js';
import { hasChanged } from '../analysis/verdict.js';
import {
  caseName,
  formatAmount,
  formatChange,
  formatInterval,
  formatP,
  formatThreshold,
  formatValue,
  listOf,
  shortRate,
} from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import { note, section, sideTitles, tableOf, type Block, type ColumnOf, type Tone } from './blocks.js';

export const VERDICT_TONES: Record<Verdict, Tone | undefined> = {
  worse: 'bad',
  better: 'good',
  same: undefined,
  inconclusive: 'doubt',
};

export const CHANGE_COLUMNS: ColumnOf<Comparison>[] = [
  { title: 'change', role: 'number', cell: (row) => formatChange(row.change, row) },
  { title: '95% interval', role: 'number', cell: (row) => formatInterval(row.interval, row) },
];

export function medianColumns([baseline, candidate]: [string, string]): ColumnOf<Comparison>[] {
  const value = (median: number | null, { unit, metric }: Comparison): string =>
    median === null ? 'n/a' : shortRate(formatValue(median, unit), metric);
  return [
    { title: baseline, role: 'number', cell: (row) => value(row.baselineMedian, row) },
    { title: candidate, role: 'number', cell: (row) => value(row.candidateMedian, row) },
  ];
}

// About 10%, on the log scale.
const NOTABLE_GAP = 0.1;

export function verdictBlocks(analysis: Analysis): Block[] {
  const { comparisons, findings, threshold } = analysis;
  const gating = comparisons.filter((comparison) => comparison.gating);
  if (gating.length === 0) return [];
  const byPair = [...groupBy(gating, ({ candidate }) => candidate).values()];
  const tables = byPair.flatMap((rows) => {
    const { baseline, candidate } = rows[0];
    const heading = byPair.length > 1 ? `Verdicts: ${candidate} against ${baseline}` : 'Verdicts';
    return section(heading, verdictTable(rows, findings));
  });
  const tested = gating.filter(({ p }) => p !== null).length;
  const needs = gating.some((row) => row.roundsNeeded !== null && !lacksOnlyMinimum(row));
  const legend =
    `Values are medians; the threshold is ${formatThreshold(threshold)}. ` +
    (gating.some(partsFromMedians) ? 'The change is estimated round by round, not from the medians. ' : '') +
    (tested > 1 ? `p is adjusted for ${tested} comparisons; the intervals are not. ` : '') +
    (needs ? '"Needs" is about how many rounds a new run would take to resolve the threshold.' : '');
  const nameOf = (row: Comparison): string => comparisonName(row, analysis);
  return [...tables, note(legend), ...minimumBlocks(gating, nameOf), ...noiseBlocks(gating, nameOf)];
}

/** On a drifting machine the two medians can suggest another change than the pairs show. */
function partsFromMedians({ paired, scale, change, baselineMedian, candidateMedian }: Comparison): boolean {
  if (!paired || scale !== 'relative' || change === null) return false;
  return Math.abs(Math.log(candidateMedian! / baselineMedian! / (1 + change))) > NOTABLE_GAP;
}

function minimumBlocks(gating: readonly Comparison[], nameOf: (row: Comparison) => string): Block[] {
  const groups = groupBy(gating.filter(hasTooFewRounds), minimumSentence);
  return [...groups].map(([sentence, rows]) => ({
    type: 'paragraph',
    text: `${listOf(rows.map(nameOf))}: ${sentence}`,
  }));
}

/** Where nothing was found, says how small a change the noise would have let through. */
function noiseBlocks(gating: readonly Comparison[], nameOf: (row: Comparison) => string): Block[] {
  if (gating.some(hasChanged)) return [];
  const limits = gating.flatMap((row) =>
    row.detectable === null ? [] : `${formatAmount(row.detectable, row)} in ${nameOf(row)}`,
  );
  if (limits.length === 0) return [];
  const text = `The smallest change that this machine can detect in these rounds, four times in five: ${listOf(limits)}.`;
  return [{ type: 'paragraph', text }];
}

function verdictTable(rows: readonly Comparison[], findings: readonly Finding[]): Block {
  const verdict = (row: Comparison): string =>
    verdictName(row) + (confounderOf(row, findings) ? ', confounded' : '');
  return tableOf(rows, [
    { title: 'workload', role: 'key', cell: caseName },
    { title: 'metric', role: 'key', cell: ({ metric }) => metric },
    ...medianColumns(sideTitles(rows[0])),
    ...CHANGE_COLUMNS,
    { title: 'p', role: 'number', cell: ({ pAdjusted }) => formatP(pAdjusted) },
    {
      title: 'verdict',
      role: 'text',
      cell: (row) => ({ text: verdict(row), tone: VERDICT_TONES[row.verdict] }),
    },
    { title: 'needs', role: 'number', cell: roundsNeededText },
  ]);
}
