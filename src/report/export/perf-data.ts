import { keyOf } from '../../analysis/grouping.js';
import { groupBy } from '../../base/group-by.js';
import type { ResultSet } from '../../result/format.js';
import { lacksKubernetes, NO_KUBERNETES } from '../../result/no-kubernetes.js';
import { statisticsOf } from './statistics.js';

/** perfdash reads any file with this prefix, space included, and titles it with the text up to the underscore. */
export function perfDataFileName({ run }: ResultSet): string {
  const job = run.name.replace(/[^\w.]+|_/g, '-').slice(0, 100);
  return `GenericPrometheusQuery ${job}${lacksKubernetes(run) ? '-no-Kubernetes' : ''}_nodebench.json`;
}

/** Each variant is a bucket, so that perfdash draws their medians on one chart. */
export function renderPerfData(set: ResultSet): string {
  const { name, provider, variants } = set.run;
  const note = lacksKubernetes(set.run) && { Note: NO_KUBERNETES };
  const groups = groupBy(statisticsOf(set), ({ workload, scenario, metric }) =>
    keyOf(workload, scenario, metric),
  );
  const dataItems = [...groups.values()]
    // perfdash plots a missing bucket as zero.
    .filter((rows) => rows.length === variants.length)
    .map((rows) => {
      const { workload, scenario, metric, unit } = rows[0];
      return {
        data: Object.fromEntries(rows.map(({ variant, median }) => [variant, median])),
        unit,
        labels: { Workload: workload, Scenario: scenario, Metric: metric, ...note },
      };
    });
  return `${JSON.stringify({ version: 'v1', dataItems, labels: { job: name, provider } }, null, 2)}\n`;
}
