import type { Analysis, Comparison, Summary } from '../../analysis/compare.js';
import { keyOf } from '../../analysis/grouping.js';
import { metricOf } from '../../analysis/summary.js';
import { caseName, formatChange, formatMedian, formatP } from '../../analysis/wording.js';
import { groupBy } from '../../base/group-by.js';
import {
  hasContent,
  note,
  section,
  sideTitles,
  tableOf,
  type Block,
  type ColumnOf,
  type Text,
} from '../blocks.js';
import { CHANGE_COLUMNS, VERDICT_TONES } from '../verdict-blocks.js';

const DAEMON_METRICS = [
  ['kubelet_cpu_s', 'kubelet CPU'],
  ['kubelet_memory_bytes', 'kubelet memory'],
  ['runtime_cpu_s', 'runtime CPU'],
  ['runtime_memory_bytes', 'runtime memory'],
] as const;

export function daemonBlocks({ summaries, comparisons }: Analysis): Block[] {
  const measured = summaries.filter((summary) =>
    DAEMON_METRICS.some(([metric]) => metricOf(summary, metric)),
  );
  if (measured.length === 0) return [];
  const ofDaemons = comparisons.filter((row) => DAEMON_METRICS.some(([metric]) => metric === row.metric));
  const changes = new Map(
    ofDaemons.map((each) => [keyOf(each.candidate, caseName(each), each.metric), each]),
  );
  const cell = (summary: Summary, metric: string): Text => {
    const median = formatMedian(metricOf(summary, metric));
    const changed = changes.get(keyOf(summary.variant, caseName(summary), metric));
    if (!changed?.clearChange) return median;
    return {
      text: `(${formatChange(changed.change, changed)}) ${median}`,
      tone: VERDICT_TONES[changed.clearChange],
    };
  };
  return section(
    'Kubelet and runtime',
    tableOf([...groupBy(measured, caseName).values()].flat(), [
      { title: 'workload', role: 'key', cell: caseName },
      { title: 'variant', role: 'key', cell: ({ variant }) => variant },
      ...DAEMON_METRICS.map(([metric, title]): ColumnOf<Summary> => ({
        title,
        role: 'number',
        cell: (summary) => cell(summary, metric),
      })),
    ]),
    note(
      'Medians per trial. A clear change from the baseline is in brackets. CPU time grows with the length of a trial.',
    ),
  );
}

/** The metrics that do not gate, which include a workload's own and those scraped from endpoints. */
export function otherMetricBlocks({ comparisons, summaries, pairs }: Analysis): Block[] {
  const medians = summaries.flatMap((summary) =>
    summary.metrics.filter(({ metric }) => metric !== summary.primary).map((each) => ({ ...each, summary })),
  );
  if (pairs.length === 0) {
    return [
      tableOf(medians, [
        { title: 'workload', role: 'key', cell: ({ summary }) => caseName(summary) },
        { title: 'metric', role: 'key', cell: ({ metric }) => metric },
        { title: 'median', role: 'number', cell: formatMedian },
      ]),
    ].filter(hasContent);
  }
  const bounds = new Set(
    medians
      .filter(({ lowerBound }) => lowerBound)
      .map(({ summary, metric }) => keyOf(summary.variant, caseName(summary), metric)),
  );
  const value = (row: Comparison, variant: string, median: number | null): string =>
    median === null
      ? 'n/a'
      : formatMedian({
          median,
          unit: row.unit,
          lowerBound: bounds.has(keyOf(variant, caseName(row), row.metric)),
        });
  const [baseline, candidate] = sideTitles(pairs.length === 1 ? pairs[0] : undefined);
  const table = tableOf(
    comparisons.filter(({ gating }) => !gating),
    [
      { title: 'workload', role: 'key', cell: caseName },
      { title: 'variant', role: 'key', cell: (row) => (pairs.length > 1 ? row.candidate : '') },
      { title: 'metric', role: 'key', cell: ({ metric }) => metric },
      { title: baseline, role: 'number', cell: (row) => value(row, row.baseline, row.baselineMedian) },
      { title: candidate, role: 'number', cell: (row) => value(row, row.candidate, row.candidateMedian) },
      ...CHANGE_COLUMNS,
      { title: 'p, not adjusted', role: 'number', cell: ({ p }) => formatP(p) },
    ],
  );
  return [table].filter(hasContent);
}
