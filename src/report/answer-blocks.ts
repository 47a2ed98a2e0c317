import { answerOf } from '../analysis/answer/answer.js';
import { verdictName } from '../analysis/answer/verdict-sentences.js';
import { mostNotableFirst } from '../analysis/clear-changes.js';
import type { Analysis, Comparison } from '../analysis/compare.js';
import { describeDifference } from '../analysis/comparability.js';
import { besideSweeps } from '../analysis/sweep.js';
import { caseName, cutShort, listOf, plural } from '../analysis/wording.js';
import { note, sideTitles, tableOf, type Block, type Table, type Text } from './blocks.js';
import { findingTexts } from './comparison-blocks.js';
import { medianBlocks } from './factor-blocks.js';
import { leadTexts, titleOf } from './header-blocks.js';
import { profileText } from './profile-blocks.js';
import { sweepTables } from './sweep-blocks.js';
import { CHANGE_COLUMNS, medianColumns, VERDICT_TONES } from './verdict-blocks.js';

const MOST_FINDINGS = 3;
const MOST_ROWS = 30;
const LONGEST_REASON = 200;

/** What `run` and `compare` print by default. The answer is last, so that it stays on the screen. */
export function briefBlocks(analysis: Analysis): Block[] {
  const tables = briefTables(analysis, MOST_ROWS);
  const isPaired = analysis.comparisons.some(({ paired }) => paired);
  const legend = [
    analysis.pairs.length > 0 &&
      (isPaired ? 'Medians, and the change within rounds.' : 'Values are medians.'),
    tables.hidden > 0 && `Not shown: ${plural(tables.hidden, 'row')}.`,
    '--details shows all the evidence.',
  ];
  return [
    { type: 'title', text: titleOf(analysis) },
    { type: 'list', items: contextTexts(analysis) },
    ...tables.shown,
    note(legend.filter(Boolean).join(' ')),
    { type: 'lines', items: [...sideEffectTexts(analysis, { brief: true }), profileText(analysis)] },
    { type: 'lines', items: answerTexts(analysis) },
  ];
}

export function answerTexts(analysis: Analysis): [headline: Text, why: Text, next: Text] {
  const { headline, tone, why, next } = answerOf(analysis);
  return [{ text: `Answer: ${headline}`, tone }, why && `Why: ${why}`, `Next: ${next}`];
}

export function sideEffectTexts(analysis: Analysis, { brief = false } = {}): [worse: Text, better: Text] {
  const { alsoWorse, alsoBetter } = answerOf(analysis, { brief });
  // A sweep's table is against its best value, and these are not.
  const than = analysis.sweeps.length > 0 ? ` than ${analysis.pairs[0]!.baseline}` : '';
  return [
    alsoWorse && { text: `Also worse${than}: ${alsoWorse}`, tone: 'doubt' },
    alsoBetter && `Also better${than}: ${alsoBetter}`,
  ];
}

/** The sweeps and the gating comparisons. Of too many rows, the most notable are kept. */
export function briefTables(analysis: Analysis, mostRows: number): { shown: Block[]; hidden: number } {
  if (analysis.pairs.length === 0) return { shown: medianBlocks(analysis).slice(1), hidden: 0 };
  const rows = besideSweeps(analysis.comparisons, analysis.sweeps);
  const kept = new Set(mostNotableFirst(rows).slice(0, mostRows));
  const table = changeTable(
    rows.filter((row) => kept.has(row)),
    analysis,
  );
  return { shown: [...sweepTables(analysis), table], hidden: rows.length - kept.size };
}

function changeTable(rows: readonly Comparison[], analysis: Analysis): Table {
  const only = analysis.pairs.length === 1 ? analysis.pairs[0] : undefined;
  // A metric that all rows share goes into the first title, to spare a column. With more keys, that title may not show.
  const isShared = only && rows.length > 1 && rows.every((row) => row.metric === rows[0]!.metric);
  const metric = isShared ? rows[0]!.metric : undefined;
  return tableOf(rows, [
    { title: metric ? `${metric} of` : 'workload', role: 'key', cell: caseName },
    { title: 'variant', role: 'key', cell: ({ candidate }) => (only ? '' : candidate) },
    { title: 'metric', role: 'key', cell: (row) => (metric ? '' : row.metric) },
    ...medianColumns(sideTitles(only)),
    ...CHANGE_COLUMNS,
    {
      title: 'verdict',
      role: 'text',
      cell: (row) => ({ text: verdictName(row), tone: VERDICT_TONES[row.verdict] }),
    },
  ]);
}

function contextTexts(analysis: Analysis): Text[] {
  const { differences, summaries, sweeps, findings } = analysis;
  // A sweep's table already names what each value changes.
  const notable = findings.filter(({ kind }) => sweeps.length === 0 || kind !== 'quota');
  const found = findingTexts({ ...analysis, findings: notable });
  const [problem] = summaries.flatMap(({ problems }) => problems).sort((a, b) => b.trials - a.trials);
  return [
    ...leadTexts(analysis, { brief: true }),
    differences.length > 0 ? `The runs differ in ${listOf(differences.map(describeDifference), '; ')}` : '',
    ...found.slice(0, MOST_FINDINGS),
    found.length > MOST_FINDINGS
      ? `${plural(found.length - MOST_FINDINGS, 'more change')} in behaviour.`
      : '',
    problem
      ? {
          text: `The commonest reason to leave a trial out: ${cutShort(problem.reason, LONGEST_REASON)}`,
          tone: 'doubt' as const,
        }
      : '',
  ].filter(Boolean);
}
