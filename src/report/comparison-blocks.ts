import { describeComponent, describeDifference } from '../analysis/comparability.js';
import type { Analysis, Comparison, Finding, RunOverview, Verdict } from '../analysis/compare.js';
import { distinct, keyOf } from '../analysis/grouping.js';
import { hasTooFewRounds, lacksOnlyMinimum } from '../analysis/rounds-advice.js';
import { minimumSentence, roundsCell } from '../analysis/rounds-advice.js';
import { describeSetting } from '../analysis/settings.js';
import { caseName, formatChange, formatInterval, formatP, formatThreshold } from '../analysis/wording.js';
import { formatValue, listOf, plural } from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import { note, section, sideTitles, tableOf, type Block, type Text, type Tone } from './blocks.js';
import { factorBlocks, leftOutBlocks, placementBlocks, spreadBlocks } from './evidence-blocks.js';
import { furtherBlocks } from './further-blocks.js';

export const VERDICT_TONES: Record<Verdict, Tone | undefined> = {
  worse: 'bad',
  better: 'good',
  same: undefined,
  inconclusive: 'doubt',
};

const NOTABLE_GAP = 0.1;

/** Changes of behaviour first, then the verdicts, then the evidence for them. */
export function comparisonBlocks(analysis: Analysis): Block[] {
  return [
    ...headerBlocks(analysis),
    ...findingBlocks(analysis),
    ...verdictBlocks(analysis),
    ...factorBlocks(analysis),
    ...furtherBlocks(analysis),
    ...placementBlocks(analysis),
    ...spreadBlocks(analysis),
    ...leftOutBlocks(analysis),
    { type: 'paragraph', text: conclusion(analysis) },
  ];
}

export function headerBlocks({ runs, pairs, variants, notices, differences }: Analysis): Block[] {
  const subject =
    runs.length > 1
      ? 'after against before'
      : pairs[0]
        ? `${listOf(pairs.map(({ candidate }) => candidate))} against ${pairs[0].baseline}`
        : listOf(variants.map(({ name }) => name));
  const facts = runs.map(
    (run, index) =>
      (runs.length > 1 ? ['before: ', 'after: '][index]! + `${run.directory}, ` : '') + describeRun(run),
  );
  const asked = pairs.flatMap(({ candidate, settings }) => {
    const changes = settings.filter((setting) => setting.asked).map(describeSetting);
    return changes.length > 0 ? `Settings of ${candidate}: ${listOf(changes, '; ')}` : [];
  });
  return [
    { type: 'title', text: `${distinct(runs.map(({ name }) => name)).join(', ')}: ${subject}` },
    {
      type: 'list',
      items: [
        ...facts,
        ...describeKubelets(variants),
        ...asked,
        ...notices.map(({ message }): Text => ({ text: message, tone: 'doubt' })),
      ],
    },
    ...section('What differs between the runs', {
      type: 'list',
      items: differences.map((each) => ({
        text: describeDifference(each),
        tone: each.blocking ? 'doubt' : undefined,
      })),
    }),
  ];
}

function describeRun({ provider, rounds, trials, machine }: RunOverview): string {
  const source =
    provider === 'import' ? 'imported' : provider === 'process' ? 'plain processes' : `${provider} node`;
  return [
    source,
    machine && `${plural(machine.cpus.length, 'CPU')} (${machine.cpuModel})`,
    rounds !== undefined && plural(rounds, 'round'),
    `${trials.ok} of ${plural(trials.total, 'trial')} valid`,
  ]
    .filter(Boolean)
    .join(', ');
}

function describeKubelets(variants: Analysis['variants']): string[] {
  const builds = groupBy(
    variants.filter(({ kubelet }) => kubelet),
    ({ kubelet }) => describeComponent(kubelet!),
  );
  return [...builds].map(([build, users]) =>
    builds.size === 1
      ? `kubelet ${users[0]!.kubelet!.version}`
      : `${listOf(users.map(({ name }) => name))}: kubelet ${build}`,
  );
}

export function findingBlocks({ findings, summaries }: Analysis): Block[] {
  const caseCount = distinct(summaries.map(caseName)).length;
  const describe = ({ message, cases, regression, owners, kind }: Finding): Text => {
    const where =
      cases.length > 0 && cases.length < caseCount ? ` Seen in ${listOf(cases.map(caseName))}.` : '';
    if (regression) return { text: `Regression: ${message}${where}${ownerSentence(owners)}`, tone: 'bad' };
    return {
      text: message + where,
      tone: ['placement', 'quota', 'defaults'].includes(kind) ? undefined : 'doubt',
    };
  };
  return section('Changes in behaviour', { type: 'list', items: findings.map(describe) });
}

export function ownerSentence(owners: readonly string[]): string {
  return owners.length > 0 ? ` Owners: ${owners.join(', ')}.` : '';
}

export function verdictBlocks({ comparisons, findings, threshold }: Analysis): Block[] {
  const gating = comparisons.filter((comparison) => comparison.gating);
  if (gating.length === 0) return [];
  const confounded = new Set(
    findings
      .filter(({ kind }) => kind === 'confounded')
      .flatMap(({ candidate, cases }) => cases.map((each) => keyOf(candidate, caseName(each)))),
  );
  const isConfounded = (row: Comparison): boolean => confounded.has(keyOf(row.candidate, caseName(row)));
  const byPair = [...groupBy(gating, ({ candidate }) => candidate).values()];
  const tables = byPair.flatMap((rows) => {
    const { baseline, candidate } = rows[0]!;
    const heading = byPair.length > 1 ? `Verdicts: ${candidate} against ${baseline}` : 'Verdicts';
    return section(heading, verdictTable(rows, isConfounded));
  });
  const tested = gating.filter(({ p }) => p !== null).length;
  const needs = gating.some((row) => row.roundsNeeded !== null && !lacksOnlyMinimum(row));
  const legend =
    `Values are medians; the threshold is ${formatThreshold(threshold)}. ` +
    (gating.some(partsFromMedians) ? 'The change is estimated round by round, not from the medians. ' : '') +
    (tested > 1 ? `p is adjusted for ${tested} comparisons; the intervals are not. ` : '') +
    (needs ? '"Needs" is about how many rounds a new run would take to resolve the threshold.' : '');
  const nameOf = (row: Comparison): string =>
    caseName(row) + (row.primary ? '' : ` ${row.metric}`) + (byPair.length > 1 ? ` (${row.candidate})` : '');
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
  if (gating.some(({ verdict }) => verdict === 'better' || verdict === 'worse')) return [];
  const limits = gating.flatMap((row) =>
    row.detectable === null ? [] : `${formatChange(row.detectable, row).replace('+', '')} in ${nameOf(row)}`,
  );
  if (limits.length === 0) return [];
  const text = `The smallest change that this machine can detect in these rounds, four times in five: ${listOf(limits)}.`;
  return [{ type: 'paragraph', text }];
}

function verdictTable(rows: readonly Comparison[], isConfounded: (row: Comparison) => boolean): Block {
  const [baseline, candidate] = sideTitles(rows[0]);
  const value = (median: number | null, { unit }: Comparison): string =>
    median === null ? 'n/a' : formatValue(median, unit);
  const verdict = (row: Comparison): string =>
    (row.n === 0 ? 'no data' : row.verdict) + (isConfounded(row) ? ', confounded' : '');
  return tableOf(rows, [
    { title: 'workload', role: 'key', cell: caseName },
    { title: 'metric', role: 'key', cell: ({ metric }) => metric },
    { title: baseline, role: 'number', cell: (row) => value(row.baselineMedian, row) },
    { title: candidate, role: 'number', cell: (row) => value(row.candidateMedian, row) },
    { title: 'change', role: 'number', cell: (row) => formatChange(row.change, row) },
    { title: '95% interval', role: 'number', cell: (row) => formatInterval(row.interval, row) },
    { title: 'p', role: 'number', cell: ({ pAdjusted }) => formatP(pAdjusted) },
    {
      title: 'verdict',
      role: 'text',
      cell: (row) => ({ text: verdict(row), tone: VERDICT_TONES[row.verdict] }),
    },
    { title: 'needs', role: 'number', cell: roundsCell },
  ]);
}

/** The last line, which stays on the screen when the tables have scrolled off it. */
function conclusion({ comparisons, findings, runs }: Analysis): Text {
  const gating = comparisons.filter((comparison) => comparison.gating);
  if (gating.length === 0) return 'There is only one variant, so nothing was compared.';
  const counts = Object.keys(VERDICT_TONES).flatMap((verdict) => {
    const { length } = gating.filter((each) => each.n > 0 && each.verdict === verdict);
    return length > 0 ? `${length} ${verdict}` : [];
  });
  const unmeasured = gating.filter(({ n }) => n === 0).length;
  if (unmeasured > 0) counts.push(`${unmeasured} with no data`);
  if (findings.length > 0) counts.push(`${plural(findings.length, 'change')} in behaviour`);
  const regressions = [
    ...findings
      .filter(({ regression }) => regression)
      .map(({ cases, owners }) => ({ names: cases.map(caseName), owners })),
    ...gating
      .filter(({ verdict }) => verdict === 'worse')
      .map((each) => ({ names: [caseName(each)], owners: each.owners })),
  ];
  const caveat = runs.some(({ provider }) => provider === 'process') ? ' (no Kubernetes)' : '';
  const text = `Result${caveat}: ${counts.join(', ')}.`;
  if (regressions.length === 0) return { text, tone: 'strong' };
  const names = listOf(distinct(regressions.flatMap((each) => each.names)));
  return {
    text: `${text} Regressed: ${names}.${ownerSentence(distinct(regressions.flatMap((each) => each.owners)))}`,
    tone: 'bad',
  };
}
