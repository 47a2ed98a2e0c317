import { groupBy } from '../../base/group-by.js';
import { packageVersion } from '../../base/package.js';
import type { Warning } from '../../base/warning.js';
import { FORMAT_VERSION, type MetricInfo, type Run, type Trial, type WorkloadInfo } from '../format.js';
import { badFile, quoted, type Measurement } from './measurement.js';

/** A measurement that knows its file and its variant. */
export interface Placed extends Measurement {
  path: string;
  variant: string;
}

const DEFAULT_SCENARIO = 'alone';

/** One result set per `run`, in order of appearance. Baseline and primary metrics are the same in all. */
export function assembleSets(
  measurements: readonly Placed[],
  warnings: Warning[],
): { run: Run; trials: Trial[] }[] {
  const variants = [...new Set(measurements.map(({ variant }) => variant))];
  const primaries = new Map(
    [...groupBy(measurements, ({ workload }) => workload)].map(([name, group]) => [name, primaryOf(group)]),
  );
  const nodebenchVersion = packageVersion();
  return [...groupBy(measurements, ({ run }) => run)].map(([build, group], sequence) => {
    const rounds = new Set(group.flatMap(({ round }) => round ?? [])).size;
    const present = new Set(group.map(({ variant }) => variant));
    const run: Run = {
      formatVersion: FORMAT_VERSION,
      status: 'complete',
      // A fixed name, so that files imported one at a time make one history.
      name: 'imported',
      provider: group.some(({ noKubernetes }) => noKubernetes) ? 'process' : 'import',
      nodebenchVersion,
      ...(build !== undefined && { sequence, ci: { build } }),
      ...(rounds > 0 && { rounds }),
      variants: variants.filter((name) => present.has(name)).map((name) => ({ name })),
      workloads: [...groupBy(group, ({ workload }) => workload)].map(([name, own]) =>
        workloadOf(name, own, primaries.get(name) ?? ''),
      ),
      fingerprint: {},
      warnings,
    };
    return { run, trials: trialsOf(group) };
  });
}

function primaryOf(measurements: readonly Placed[]): string {
  const marked = measurements.filter(({ primary }) => primary);
  const first = marked[0] ?? measurements.find(({ primary }) => primary === undefined) ?? measurements[0];
  const second = marked.find(({ metric }) => metric !== first?.metric);
  if (first && second) {
    const problem = `${quoted(second.workload)} has two primary metrics, ${quoted(first.metric)} and ${quoted(second.metric)}.`;
    throw badFile(second.path, second.line, problem, 'Mark one metric of each workload as primary.');
  }
  return first?.metric ?? '';
}

function workloadOf(name: string, measurements: readonly Placed[], primary: string): WorkloadInfo {
  const metrics = new Map<string, MetricInfo>();
  for (const { metric, unit, better, path, line } of measurements) {
    // Readers of JSON drop this key, and the metric's values would go with it.
    if (metric === '__proto__')
      throw badFile(path, line, `a metric cannot be named ${quoted(metric)}.`, 'Rename it.');
    const known = metrics.get(metric);
    if (!known) metrics.set(metric, { unit, better });
    else if (known.unit !== unit || known.better !== better) {
      const problem = `${quoted(metric)} is in ${quoted(unit)} and better ${better} here, but was in ${quoted(known.unit)} and better ${known.better} before.`;
      throw badFile(path, line, problem, 'Give each metric one unit and one direction.');
    }
  }
  const scenarios = [...new Set(measurements.map(({ scenario }) => scenario ?? DEFAULT_SCENARIO))];
  return { name, scenarios, primary, metrics: Object.fromEntries(metrics) };
}

function trialsOf(measurements: readonly Placed[]): Trial[] {
  const groups = groupBy(measurements, ({ round, variant, scenario, workload }) =>
    [round, variant, scenario ?? DEFAULT_SCENARIO, workload].join('\0'),
  );
  return [...groups.values()].flatMap(repetitionsOf);
}

/** Without rounds, the nth value of each metric goes to the nth trial. */
function repetitionsOf(measurements: readonly Placed[]): Trial[] {
  const trials: Trial[] = [];
  const counts = new Map<string, number>();
  for (const measurement of measurements) {
    const { round, variant, scenario = DEFAULT_SCENARIO, workload, metric, value, failure } = measurement;
    const position = counts.get(metric) ?? 0;
    counts.set(metric, position + 1);
    if (position > 0 && round !== undefined) {
      const problem = `round ${round} has a second ${quoted(metric)} for ${quoted(workload)} under ${quoted(variant)}.`;
      const hint = 'Keep one value a round, or tell them apart with a variant, scenario or run column.';
      throw badFile(measurement.path, measurement.line, problem, hint);
    }
    const trial = (trials[position] ??= { round, variant, scenario, workload, status: 'ok', metrics: {} });
    if (value === undefined) (trial.missing ??= {})[metric] = 'The imported file has no value for it.';
    else trial.metrics[metric] = value;
    if (failure) trials[position] = { ...trial, status: 'failed', reason: failure, cause: 'exit' };
  }
  return trials;
}
