import type { Analysis } from '../analysis/compare.js';
import type { Comparison, Contrast } from '../analysis/comparison.js';
import { FACTORS, type Explanation } from '../analysis/explanation.js';
import { distinct, keyOf } from '../analysis/grouping.js';
import { metricOf, type Summary } from '../analysis/summary.js';
import { caseName, formatChange, formatMedian, shortRate } from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import { note, section, tableOf, type Block, type ColumnOf, type Text } from './blocks.js';
import { VERDICT_TONES } from './verdict-blocks.js';

interface FactorRow {
  case: string;
  label: Text;
  cell: (metric: string) => Text;
}

/** Each variant's medians side by side, and under each candidate how they changed. */
export function factorBlocks(analysis: Analysis): Block[] {
  const { summaries, explanations, pairs } = analysis;
  const medians = medianBlocks(analysis);
  const shown = summaries.filter((summary) => FACTORS.some(({ metric }) => metricOf(summary, metric)));
  if (shown.length === 0) return medians;
  const explained = new Map(explanations.map((each) => [keyOf(each.candidate, caseName(each)), each]));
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
    const text = [each.sentence, each.split, each.neighbour].filter(Boolean).join(' ');
    return text ? `${contrastName(each, analysis)}: ${text}` : [];
  });
  const legend = [
    'Run time is wall_s, with any set-up. The times overlap, and do not add up.',
    pairs.length > 0 && '~ is no clear change, given how many are compared.',
    shown.some(({ metrics }) => metrics.some(({ lowerBound }) => lowerBound)) && '≥ marks a lower bound.',
  ];
  const content: Block[] = [
    table,
    note(legend.filter(Boolean).join(' ')),
    { type: 'list', items: sentences },
  ];
  return [...medians, ...section('Where the time went', ...content)];
}

/** For a run with one variant, which has no verdicts to show its figures. */
export function medianBlocks({ summaries, pairs, addedMetrics }: Analysis): Block[] {
  if (pairs.length > 0) return [];
  const rows = summaries.flatMap((summary) =>
    distinct([summary.primary, ...addedMetrics]).map((metric) => ({ summary, metric })),
  );
  return section(
    'Medians',
    tableOf(rows, [
      { title: 'workload', role: 'key', cell: ({ summary }) => caseName(summary) },
      { title: 'metric', role: 'key', cell: ({ metric }) => metric },
      {
        title: 'median',
        role: 'number',
        cell: ({ summary, metric }) => medianText(summary, metric) || 'n/a',
      },
    ]),
  );
}

function medianRow(summary: Summary): FactorRow {
  return { case: caseName(summary), label: summary.variant, cell: (metric) => medianText(summary, metric) };
}

function medianText(summary: Summary, metric: string): string {
  const measured = metricOf(summary, metric);
  if (!measured) return summary.missing.some((each) => each.metric === metric) ? 'n/a' : '';
  return shortRate(formatMedian(measured), metric);
}

function changeRow(explanation: Explanation): FactorRow {
  const describe = (factor: Comparison | undefined): Text => {
    if (!factor) return '';
    if (!factor.clearChange) return { text: '~', tone: 'quiet' };
    return { text: formatChange(factor.change, factor), tone: VERDICT_TONES[factor.clearChange] };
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
