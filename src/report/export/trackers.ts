import { caseName } from '../../analysis/wording.js';
import { groupBy } from '../../base/group-by.js';
import type { MetricInfo, ResultSet, Run } from '../../result/format.js';
import { lacksKubernetes, withCaveat } from '../../result/no-kubernetes.js';
import { statisticsOf, type MetricStatistics } from './statistics.js';

/** github-action-benchmark takes one direction for a whole file. */
export function renderGithubActionBenchmark(set: ResultSet, better: MetricInfo['better']): string {
  const entries = statisticsOf(set)
    .filter((row) => row.headline && row.better === better)
    .map((row) => ({
      name: `${benchmarkName(set.run, row)} ${row.metric}`,
      value: row.median,
      unit: row.unit || row.metric,
      range: `${row.min} to ${row.max}`,
      extra: `median of ${row.n}`,
    }));
  return `${JSON.stringify(entries, null, 2)}\n`;
}

/** Measures keep our names, which end in their unit: Bencher's built-in `latency` would mean nanoseconds. */
export function renderBencher(set: ResultSet): string {
  const headlines = statisticsOf(set).filter(({ headline }) => headline);
  const benchmarks = [...groupBy(headlines, (row) => benchmarkName(set.run, row))].map(([name, rows]) => {
    const measures = rows.map(
      ({ metric, median, min, max }) =>
        [metric, { value: median, lower_value: min, upper_value: max }] as const,
    );
    return [name, Object.fromEntries(measures)] as const;
  });
  return `${JSON.stringify(Object.fromEntries(benchmarks), null, 2)}\n`;
}

/** Trackers join runs by name, so the note also keeps plain processes out of a node's series. */
function benchmarkName(run: Run, row: MetricStatistics): string {
  return withCaveat(`${caseName(row)}/${row.variant}`, lacksKubernetes(run));
}
