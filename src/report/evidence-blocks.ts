import type { Analysis, Comparison, Contrast, Explanation, Summary } from '../analysis/compare.js';
import { FACTORS } from '../analysis/explanation.js';
import { distinct, keyOf } from '../analysis/grouping.js';
import { describeQuota } from '../analysis/placement.js';
import { metricOf } from '../analysis/summary.js';
import { caseName, formatAmount, formatChange, formatP, formatValue } from '../analysis/wording.js';
import { listOf, plural } from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import { note, section, sideTitles, tableOf, type Block, type ColumnOf, type Text } from './blocks.js';

const MOST_PROBLEMS = 10;
const LONGEST_REASON = 300;

interface FactorRow {
  case: string;
  label: Text;
  cell: (metric: string) => Text;
}

/** Each variant's medians side by side, and under each candidate how they changed. */
export function factorBlocks(analysis: Analysis): Block[] {
  const { summaries, explanations, pairs } = analysis;
  const measured = summaries.filter((summary) => FACTORS.some(({ metric }) => metricOf(summary, metric)));
  const explained = new Map(explanations.map((each) => [keyOf(each.candidate, caseName(each)), each]));
  const shown = pairs.length > 0 ? measured : summaries;
  if (shown.length === 0) return [];
  const rows = [...groupBy(shown, caseName).values()].flat().flatMap((summary) => {
    const explanation = explained.get(keyOf(summary.variant, caseName(summary)));
    return [medianRow(summary), ...(explanation?.factors.length ? [changeRow(explanation)] : [])];
  });
  const table = tableOf(rows, [
    { title: 'workload', role: 'key', cell: (row) => row.case },
    { title: 'variant', role: 'key', cell: ({ label }) => label },
    ...FACTORS.map(({ metric, label }): ColumnOf<FactorRow> => ({
      title: label,
      role: 'number',
      cell: ({ cell }) => cell(metric),
    })),
  ]);
  const sentences = explanations.flatMap((each) => {
    const text = [each.sentence, each.neighbour].filter(Boolean).join(' ');
    return text ? `${contrastName(each, analysis)}: ${text}` : [];
  });
  const legend = [
    'The times overlap, and do not add up.',

    pairs.length > 0 && '~ is no clear change (p not adjusted).',
    shown.some(({ metrics }) => metrics.some(({ lowerBound }) => lowerBound)) && '≥ marks a lower bound.',
  ];
  return [
    ...(pairs.length === 0 ? section('Medians', primaryTable(summaries)) : []),
    ...(measured.length > 0
      ? section('Where the time went', table, note(legend.filter(Boolean).join(' ')), {
          type: 'list',
          items: sentences,
        })
      : []),
  ];
}

function primaryTable(summaries: readonly Summary[]): Block {
  return tableOf(summaries, [
    { title: 'workload', role: 'key', cell: caseName },
    { title: 'metric', role: 'key', cell: ({ primary }) => primary },
    { title: 'median', role: 'number', cell: (summary) => medianText(summary, summary.primary) || 'n/a' },
  ]);
}

function medianRow(summary: Summary): FactorRow {
  return { case: caseName(summary), label: summary.variant, cell: (metric) => medianText(summary, metric) };
}

function medianText(summary: Summary, metric: string): string {
  const measured = metricOf(summary, metric);
  if (!measured) return summary.missing.some((each) => each.metric === metric) ? 'n/a' : '';
  return (
    (measured.lowerBound ? '≥' : '') + formatValue(measured.median, measured.unit).replace(' work/s', '/s')
  );
}

function changeRow(explanation: Explanation): FactorRow {
  const describe = (factor: Comparison | undefined): Text => {
    if (!factor) return '';
    if (factor.verdict !== 'better' && factor.verdict !== 'worse') return { text: '~', tone: 'quiet' };
    return { text: formatChange(factor.change, factor), tone: factor.verdict === 'better' ? 'good' : 'bad' };
  };
  return {
    case: caseName(explanation),
    label: { text: 'change', tone: 'quiet' },
    cell: (metric) => describe(explanation.factors.find((factor) => factor.metric === metric)),
  };
}

function contrastName(contrast: Contrast, { pairs }: Analysis): string {
  return pairs.length > 1 ? `${caseName(contrast)}, ${contrast.candidate}` : caseName(contrast);
}

/** As read from inside the pods. Cases that were placed alike share a row. */
export function placementBlocks({ summaries }: Analysis): Block[] {
  const seen = summaries.flatMap((summary) =>
    summary.placements.map((placement) => ({ ...placement, summary })),
  );
  const groups = groupBy(seen, ({ summary, cpus, exclusive, quotaCpus, neighbourCpus }) =>
    keyOf(summary.variant, summary.scenario, cpus, exclusive, quotaCpus, neighbourCpus),
  );
  const workloadCount = distinct(summaries.map(({ workload }) => workload)).length;
  const rows = [...groups.values()].map((group) => ({
    ...group[0]!,
    trials: group.reduce((sum, { trials }) => sum + trials, 0),
    workloads: distinct(group.map(({ summary }) => summary.workload)),
  }));
  return section(
    'Where it ran',
    tableOf(rows, [
      { title: 'variant', role: 'key', cell: ({ summary }) => summary.variant },
      { title: 'scenario', role: 'key', cell: ({ summary }) => summary.scenario },
      {
        title: 'CPUs',
        role: 'text',
        cell: ({ cpus, exclusive }) => `${cpus} ${exclusive ? 'exclusive' : 'shared'}`,
      },
      { title: 'CFS quota', role: 'text', cell: ({ quotaCpus }) => describeQuota(quotaCpus) ?? '' },
      { title: 'neighbour CPUs', role: 'text', cell: ({ neighbourCpus }) => neighbourCpus ?? '' },
      { title: 'trials', role: 'number', cell: ({ trials }) => String(trials) },
      {
        title: 'workloads',
        role: 'text',
        cell: ({ workloads }) => (workloads.length < workloadCount ? listOf(workloads) : ''),
      },
    ]),
  );
}

export function spreadBlocks({ spread, pairs }: Analysis): Block[] {
  if (spread.length === 0) return [];
  const only = pairs.length === 1 ? pairs[0] : undefined;
  const [baseline, candidate] = sideTitles(only);
  const tones = { steadier: 'good', noisier: 'bad', inconclusive: 'quiet' } as const;
  return section(
    'Spread',
    tableOf(spread, [
      { title: 'workload', role: 'key', cell: caseName },
      { title: 'variant', role: 'key', cell: (row) => (only ? '' : row.candidate) },
      {
        title: baseline,
        role: 'number',
        cell: (row) => `±${formatAmount(row.baselineSpread, row)}`,
      },
      {
        title: candidate,
        role: 'number',
        cell: (row) => `±${formatAmount(row.candidateSpread, row)}`,
      },
      { title: 'p', role: 'number', cell: ({ pAdjusted }) => formatP(pAdjusted) },
      { title: 'verdict', role: 'text', cell: ({ verdict }) => ({ text: verdict, tone: tones[verdict] }) },
    ]),
    note("A trial's mean distance from the median. Spread never gates."),
  );
}

export function leftOutBlocks({ summaries }: Analysis): Block[] {
  const problems = summaries.flatMap((summary) =>
    summary.problems.map((problem) => ({ ...problem, summary })),
  );
  const items = problems
    .sort((a, b) => b.trials - a.trials)
    .slice(0, MOST_PROBLEMS)
    .map(({ summary, trials, status, reason, log }) => {
      const brief = reason.length > LONGEST_REASON ? `${reason.slice(0, LONGEST_REASON)}…` : reason;
      return `${caseName(summary)}, ${summary.variant}, ${trials} ${status}: ${brief}${log ? ` (${log})` : ''}`;
    });
  const more = problems.length - items.length;
  if (more > 0) items.push(`${plural(more, 'more reason')} in trials.jsonl`);
  return section('Trials left out', { type: 'list', items });
}
