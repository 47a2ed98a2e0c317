import { groupBy } from '../../base/group-by.js';
import { packageVersion } from '../../base/package.js';
import type { Warning } from '../../base/warning.js';
import { FORMAT_VERSION, type Run, type Trial, type WorkloadInfo } from '../format.js';
import { cannotBeNegative } from '../units.js';
import { describeWorkloads, type DescribedWorkload, type MetricChoices } from './describe-metrics.js';
import { quoted, quotedList, trialCount, type Placed } from './measurement.js';
import { orderRuns } from './run-order.js';

const DEFAULT_SCENARIO = 'alone';

/** One result set per `run`, oldest first. Baseline and primary metrics are the same in all. */
export function assembleSets(
  groups: readonly Placed[],
  choices: MetricChoices,
  fileWarnings: readonly Warning[],
): { run: Run; trials: Trial[] }[] {
  const variants = [...new Set(groups.map(({ variant }) => variant))];
  const described = describeWorkloads(groups, choices);
  const byRun = groupBy(groups, ({ run }) => run);
  const ordered = orderRuns(
    [...byRun].map(([label, own]) => ({
      label,
      startedAt: own.flatMap(({ startedAt }) => startedAt ?? []).sort()[0],
    })),
  );
  const nodebenchVersion = packageVersion();
  const impossible: string[] = [];
  const warnings = [...fileWarnings, ...described.warnings, ...ordered.warnings];
  const sets = ordered.runs.map(({ label, startedAt }, sequence) => {
    const own = byRun.get(label)!;
    const trials = trialsOf(own, described.workloads, impossible);
    const rounds = new Set(trials.flatMap(({ round }) => round ?? [])).size;
    const present = new Set(own.map(({ variant }) => variant));
    const [job, ...otherJobs] = new Set(own.map(({ file }) => file.job));
    const run: Run = {
      formatVersion: FORMAT_VERSION,
      status: 'complete',
      // Not the file's name, so that files imported one at a time make one history.
      name: job === undefined || otherJobs.length > 0 ? 'imported' : job,
      provider: own.some(({ file }) => file.noKubernetes) ? 'process' : 'import',
      nodebenchVersion,
      startedAt,
      ...(label !== undefined && { sequence, ci: { build: label } }),
      ...(rounds > 0 && { rounds }),
      variants: variants.filter((name) => present.has(name)).map((name) => ({ name })),
      workloads: [...groupBy(own, ({ workload }) => workload)].map(([name, ofWorkload]) =>
        workloadOf(name, ofWorkload, described.workloads.get(name)!),
      ),
      fingerprint: {},
      warnings,
    };
    return { run, trials };
  });
  if (impossible.length > 0) {
    const message = `Left out ${impossible.length} value(s) that are NaN, infinite or a negative time, of ${quotedList(impossible)}. A trial whose primary metric is one of them is invalid.`;
    warnings.push({ code: 'impossible-values', message });
  }
  return sets;
}

function workloadOf(
  name: string,
  groups: readonly Placed[],
  { primary, metrics }: DescribedWorkload,
): WorkloadInfo {
  const present = new Set(groups.flatMap(({ series }) => [...series.keys()]));
  const machines = new Set(groups.map(({ machine }) => JSON.stringify(machine)));
  return {
    name,
    scenarios: [...new Set(groups.map(({ scenario = DEFAULT_SCENARIO }) => scenario))],
    primary,
    metrics: Object.fromEntries(
      Object.entries(metrics).filter(([metric]) => present.has(metric) || metric === primary),
    ),
    // Too little is known of the machine for a fingerprint. Runs whose params differ are just as incomparable.
    params: machines.size === 1 ? groups[0]!.machine : undefined,
  };
}

/** Paired trials come in the order of their rows, which may be the order in which they ran. */
function trialsOf(
  groups: readonly Placed[],
  workloads: Map<string, DescribedWorkload>,
  impossible: string[],
): Trial[] {
  return [...groupBy(groups, ({ file }) => file).values()].flatMap((ofFile) =>
    ofFile
      .flatMap((group) =>
        repetitionsOf(group, workloads.get(group.workload)!, impossible).map((trial, position) => ({
          trial,
          line: group.rounds?.[position]?.line ?? 0,
        })),
      )
      .sort((a, b) => a.line - b.line)
      .map(({ trial }) => trial),
  );
}

function repetitionsOf(
  group: Placed,
  { primary, metrics }: DescribedWorkload,
  impossible: string[],
): Trial[] {
  const { variant, scenario = DEFAULT_SCENARIO, workload } = group;
  const columns = [...group.series].map(([metric, { values }]) => ({
    metric,
    values,
    least: cannotBeNegative(metric, metrics[metric]!.unit) ? 0 : -Infinity,
  }));
  return Array.from({ length: trialCount(group) }, (_, position) => {
    const round = group.rounds?.[position]?.round;
    const trial: Trial = { round, variant, scenario, workload, status: 'ok', metrics: {} };
    const measured: [string, number][] = [];
    for (const { metric, values, least } of columns) {
      const value = values[position];
      if (value === undefined) continue;
      if (value === null) (trial.missing ??= {})[metric] = 'The imported file has no value for it.';
      else if (Number.isFinite(value) && value >= least) measured.push([metric, value]);
      else {
        impossible.push(`${workload} ${metric}`);
        const reason = `The imported file gives ${value} for ${quoted(metric)}.`;
        (trial.missing ??= {})[metric] = reason;
        if (metric === primary) Object.assign(trial, { status: 'invalid', reason, cause: 'metric' });
      }
    }
    // Added one by one, many keys would turn each object into a hash table of several times the size.
    trial.metrics = Object.fromEntries(measured);
    const failure = group.failures?.[position];
    return failure ? { ...trial, status: 'failed', reason: failure, cause: 'exit' } : trial;
  });
}
