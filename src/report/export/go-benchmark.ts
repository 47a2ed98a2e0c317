import { distinct } from '../../analysis/grouping.js';
import { printable } from '../../base/printable.js';
import type { ResultSet } from '../../result/format.js';
import { lacksKubernetes, NO_KUBERNETES } from '../../result/no-kubernetes.js';
import { validTrials } from './statistics.js';

/** A line per valid trial, under a `variant:` line for `benchstat -col variant`. */
export function renderGoBenchmark(set: ResultSet): string {
  const { run } = set;
  const cpu = run.fingerprint.machine?.cpuModel;
  const declared = run.workloads.flatMap(({ metrics }) => Object.entries(metrics));
  const directions = new Map(declared.map(([metric, { better }]) => [metric, better]));
  // A unit has one direction in a file, so a metric that two workloads read in opposite ways takes two units.
  const unitOf = (metric: string, better: string): string =>
    word(directions.get(metric) === better ? metric : `${metric}_${better}`);

  const lines = [
    `job: ${oneLine(run.name)}`,
    ...(cpu ? [`cpu: ${oneLine(cpu)}`] : []),
    ...(lacksKubernetes(run) ? [`note: ${NO_KUBERNETES}`] : []),
    ...distinct(declared.map(([metric, { better }]) => `Unit ${unitOf(metric, better)} better=${better}`)),
  ];
  let currentVariant: string | undefined;
  for (const { variant, workload, scenario, trials } of validTrials(set)) {
    if (variant !== currentVariant) lines.push('', `variant: ${oneLine(variant)}`);
    currentVariant = variant;
    // A name that ends in -2 would be read as GOMAXPROCS.
    const name = `BenchmarkNode/workload=${word(workload.name)}/scenario=${word(scenario).replace(/-(\d+)$/, '_$1')}`;
    const primaryFirst = Object.entries(workload.metrics).sort(
      ([a], [b]) => Number(b === workload.primary) - Number(a === workload.primary),
    );
    for (const { metrics } of trials) {
      const values = primaryFirst
        .filter(([metric]) => Object.hasOwn(metrics, metric))
        .map(([metric, { better }]) => `${metrics[metric]} ${unitOf(metric, better)}`);
      if (values.length > 0) lines.push([name, 1, ...values].join('\t'));
    }
  }
  return `${lines.join('\n')}\n`;
}

function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, ' ');
}

function word(text: string): string {
  return printable(text).replace(/[\s/]/g, '_');
}
