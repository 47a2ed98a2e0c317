import type { Analysis } from '../analysis/compare.js';
import { keyOf } from '../analysis/grouping.js';
import { metricOf, type MetricSummary, type Summary } from '../analysis/summary.js';
import { caseName, formatValue } from '../analysis/wording.js';
import { section, tableOf, type Block } from './blocks.js';
import { CHANGE_COLUMNS } from './verdict-blocks.js';

const POD_START_METRICS = /^(pod_start_.*_ms|pods_per_s|(kubelet|runtime)_(cpu_s|memory_bytes))$/;

/** Metrics that a job was written to get, beyond its primary ones. */
export function requestedMetricBlocks(analysis: Analysis): Block[] {
  const isPodStart = ({ metric }: MetricSummary, summary: Summary): boolean =>
    POD_START_METRICS.test(metric) && metricOf(summary, 'pods_per_s') !== undefined;
  return [
    ...metricSection('Pod starts', analysis, isPodStart),
    ...metricSection('From metric sources', analysis, ({ source }) => source !== undefined),
  ];
}

function metricSection(
  heading: string,
  { summaries, comparisons }: Analysis,
  isShown: (metric: MetricSummary, summary: Summary) => boolean,
): Block[] {
  const shown = summaries.flatMap((summary) =>
    summary.metrics.filter((metric) => isShown(metric, summary)).map((metric) => ({ summary, ...metric })),
  );
  if (shown.length === 0) return [];
  const compared = new Map(
    comparisons.map((each) => [keyOf(caseName(each), each.candidate, each.metric), each]),
  );
  const rows = shown
    .map((row) => ({
      ...row,
      comparison: compared.get(keyOf(caseName(row.summary), row.summary.variant, row.metric)),
    }))
    .sort(
      (a, b) => caseName(a.summary).localeCompare(caseName(b.summary)) || a.metric.localeCompare(b.metric),
    );
  return section(
    heading,
    tableOf(rows, [
      { title: 'workload', role: 'key', cell: ({ summary }) => caseName(summary) },
      { title: 'metric', role: 'key', cell: ({ metric }) => metric },
      { title: 'variant', role: 'key', cell: ({ summary }) => summary.variant },
      { title: 'median', role: 'number', cell: ({ median, unit }) => formatValue(median, unit) },
      ...CHANGE_COLUMNS.map(({ cell, ...column }) => ({
        ...column,
        cell: ({ comparison }: (typeof rows)[number]) => (comparison ? cell(comparison) : ''),
      })),
    ]),
  );
}
