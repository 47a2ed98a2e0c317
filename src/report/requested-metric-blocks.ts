import type { Analysis } from '../analysis/compare.js';
import { keyOf } from '../analysis/grouping.js';
import { metricOf, type MetricSummary, type Summary } from '../analysis/summary.js';
import { caseName, formatValue } from '../analysis/wording.js';
import { section, tableOf, type Block } from './blocks.js';
import { CHANGE_COLUMNS } from './verdict-blocks.js';

/** Of the workloads that measure the kubelet, each known by a metric that only it has. */
const KUBELET_SECTIONS = [
  {
    heading: 'Pod starts',
    knownBy: 'pods_per_s',
    shown: /^((pod_start|container_start|phase)_.*_ms|pods_per_s|(kubelet|runtime)_(cpu_s|memory_bytes))$/,
  },
  { heading: 'Probes', knownBy: 'daemon_cpu_per_pod_millicores', shown: /_per_pod_/ },
  { heading: 'Resizes', knownBy: 'resize_reported_p50_ms', shown: /^resize_/ },
];

/** Metrics that a job was written to get, beyond its primary ones. */
export function requestedMetricBlocks(analysis: Analysis): Block[] {
  return [
    ...KUBELET_SECTIONS.flatMap(({ heading, knownBy, shown }) =>
      metricSection(
        heading,
        analysis,
        ({ metric }, summary) => shown.test(metric) && metricOf(summary, knownBy) !== undefined,
      ),
    ),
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
