import { caseName } from '../../analysis/wording.js';
import { groupBy } from '../../base/group-by.js';
import type { MetricInfo, ResultSet, Run } from '../../result/format.js';
import { lacksKubernetes, NO_KUBERNETES, samplesOf, type Sample } from './cells.js';

/** github-action-benchmark takes one direction for a whole file. */
export function renderGithubActionBenchmark(set: ResultSet, better: MetricInfo['better']): string {
  const entries = samplesOf(set)
    .filter((sample) => sample.headline && sample.better === better)
    .map((sample) => ({
      name: `${benchmarkName(set.run, sample)} ${sample.metric}`,
      value: sample.median,
      unit: sample.unit || sample.metric,
      range: `${sample.min} to ${sample.max}`,
      extra: `median of ${sample.n}`,
    }));
  return `${JSON.stringify(entries, null, 2)}\n`;
}

/** Measures keep our names, which end in their unit: Bencher's built-in `latency` would mean nanoseconds. */
export function renderBencher(set: ResultSet): string {
  const headlines = samplesOf(set).filter(({ headline }) => headline);
  const benchmarks = [...groupBy(headlines, (sample) => benchmarkName(set.run, sample))].map(
    ([name, samples]) => {
      const measures = samples.map(
        ({ metric, median, min, max }) =>
          [metric, { value: median, lower_value: min, upper_value: max }] as const,
      );
      return [name, Object.fromEntries(measures)] as const;
    },
  );
  return `${JSON.stringify(Object.fromEntries(benchmarks), null, 2)}\n`;
}

/** Trackers join runs by name, so the note also keeps plain processes out of a node's series. */
function benchmarkName(run: Run, sample: Sample): string {
  return `${caseName(sample)}/${sample.variant}${lacksKubernetes(run) ? ` (${NO_KUBERNETES})` : ''}`;
}
