import { SECONDS_IN } from '../../analysis/wording.js';
import { groupBy } from '../../base/group-by.js';
import { printable } from '../../base/printable.js';
import type { ResultSet } from '../../result/format.js';
import { lacksKubernetes, NO_KUBERNETES } from '../../result/no-kubernetes.js';
import { statisticsOf, validTrials, type MetricStatistics } from './statistics.js';

interface Gauge {
  name: string;
  help: string;
  labels: Record<string, string>;
  value: number;
}

const TIME_UNIT = /_(s|ms|us|ns)(?=$|_per_)/;
/** Endings that Prometheus keeps for counters, histograms and summaries. */
const RESERVED_ENDING = /_(count|sum|total|bucket|created|info)$/;

/** Medians as gauges in base units, with no timestamps, as a Pushgateway or a textfile collector wants them. */
export function renderOpenMetrics(set: ResultSet): string {
  // Prometheus sets `job` itself.
  const runLabels = { benchmark: set.run.name, ...(lacksKubernetes(set.run) && { note: NO_KUBERNETES }) };
  const counts = validTrials(set).map(({ workload, scenario, variant, trials }) => ({
    name: 'nodebench_valid_trials',
    help: 'Trials that passed their proofs.',
    labels: { workload: workload.name, scenario, variant },
    value: trials.length,
  }));
  const families = groupBy<Gauge, string>([...counts, ...statisticsOf(set).map(gaugeOf)], ({ name }) => name);
  const lines = [...families].flatMap(([name, gauges]) => [
    `# HELP ${name} ${gauges[0].help}`,
    `# TYPE ${name} gauge`,
    ...gauges.map(({ labels, value }) => `${name}{${labelList({ ...runLabels, ...labels })}} ${value}`),
  ]);
  return `${lines.join('\n')}\n# EOF\n`;
}

function gaugeOf({ workload, scenario, variant, metric, median }: MetricStatistics): Gauge {
  const snake = metric
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_');
  const spelled = `nodebench_${snake}`.replace(/_per_s$/, '_per_second').replace(RESERVED_ENDING, '');
  const time = TIME_UNIT.exec(spelled);
  const name = spelled.replace(TIME_UNIT, '_seconds');
  return {
    name,
    help: 'Median over the valid trials.',
    // Two metrics can come to one family name, so the label keeps their series apart.
    labels: { workload, scenario, variant, metric },
    value: time ? Number((median * SECONDS_IN.get(time[1]!)!).toPrecision(15)) : median,
  };
}

function labelList(labels: Record<string, string>): string {
  const escaped = (text: string): string => printable(text).replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n');
  return Object.entries(labels)
    .map(([name, value]) => `${name}="${escaped(value)}"`)
    .join(',');
}
