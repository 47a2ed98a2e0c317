import type { Analysis } from '../analysis/compare.js';
import { keyOf } from '../analysis/grouping.js';
import { caseName, formatChange, formatInterval, formatValue } from '../analysis/wording.js';
import { section, tableOf, type Block } from './blocks.js';

/** The medians of metrics scraped from the job's sources, and how each candidate's changed. */
export function sourceBlocks({ summaries, comparisons }: Analysis): Block[] {
  const scraped = summaries.flatMap((summary) =>
    summary.metrics.filter(({ source }) => source).map((metric) => ({ summary, ...metric })),
  );
  if (scraped.length === 0) return [];
  const compared = new Map(
    comparisons.map((each) => [keyOf(caseName(each), each.candidate, each.metric), each]),
  );
  const rows = scraped
    .map((row) => ({
      ...row,
      comparison: compared.get(keyOf(caseName(row.summary), row.summary.variant, row.metric)),
    }))
    .sort(
      (a, b) => caseName(a.summary).localeCompare(caseName(b.summary)) || a.metric.localeCompare(b.metric),
    );
  return section(
    'From metric sources',
    tableOf(rows, [
      { title: 'workload', role: 'key', cell: ({ summary }) => caseName(summary) },
      { title: 'metric', role: 'key', cell: ({ metric }) => metric },
      { title: 'variant', role: 'key', cell: ({ summary }) => summary.variant },
      { title: 'median', role: 'number', cell: ({ median, unit }) => formatValue(median, unit) },
      {
        title: 'change',
        role: 'number',
        cell: ({ comparison: row }) => (row ? formatChange(row.change, row) : ''),
      },
      {
        title: '95% interval',
        role: 'number',
        cell: ({ comparison: row }) => (row ? formatInterval(row.interval, row) : ''),
      },
    ]),
  );
}
