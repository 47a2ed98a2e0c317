import { NodebenchError } from '../../base/errors.js';
import { groupBy } from '../../base/group-by.js';
import type { Warning } from '../../base/warning.js';
import type { MetricInfo, WorkloadInfo } from '../format.js';
import { inferDirection, inferUnit } from './direction.js';
import { badFile, getOrAdd, quoted, quotedList, type Placed, type Series } from './measurement.js';

/** What the user says of the metrics, which goes before what the files say. */
export interface MetricChoices {
  better?: Record<string, MetricInfo['better']>;
  /** Decides the verdict of each workload that has it. */
  primary?: string;
}

type Description = Omit<Series, 'values'>;
export type DescribedWorkload = Pick<WorkloadInfo, 'primary' | 'metrics'>;

/** Adds what another row or file says of a metric. People often state a thing on its first row only. */
export function restate(path: string, metric: string, known: Description, stated: Description): void {
  const hint = 'Give each metric one unit and one direction.';
  if (known.unit && stated.unit && known.unit !== stated.unit) {
    const problem = `${quoted(metric)} is in ${quoted(stated.unit)} here, but was in ${quoted(known.unit)} before.`;
    throw badFile(path, stated.line, problem, hint);
  }
  if (known.better && stated.better && known.better !== stated.better)
    throw badFile(
      path,
      stated.line,
      `${quoted(metric)} is better ${stated.better} here, but was the opposite before.`,
      hint,
    );
  known.unit ??= stated.unit;
  known.better ??= stated.better;
  known.subject ??= stated.subject;
  known.exact ||= stated.exact;
  known.primary = known.primary === true || (stated.primary ?? known.primary);
}

/** Each workload's metrics, by its name. They are described alike in every run of the import. */
export function describeWorkloads(
  groups: readonly Placed[],
  choices: MetricChoices,
): { workloads: Map<string, DescribedWorkload>; warnings: Warning[] } {
  const directions = new Map(Object.entries(choices.better ?? {}));
  const unclear = new Set<string>();
  const inexact = new Set<string>();
  const workloads = new Map<string, DescribedWorkload>();
  for (const [workload, own] of groupBy(groups, (group) => group.workload)) {
    const described = mergeDescriptions(own);
    const metrics = [...described].map(([metric, stated]): [string, MetricInfo] => {
      const unit = stated.unit ?? inferUnit(metric);
      const better =
        directions.get(metric) ??
        stated.better ??
        inferDirection(metric, unit) ??
        (stated.subject ? inferDirection(stated.subject, unit) : undefined);
      if (!better) unclear.add(metric);
      if (stated.exact) inexact.add(metric);
      return [metric, { unit, better: better ?? 'lower' }];
    });
    const primary = primaryOf(workload, own[0]!.file.path, described, choices.primary);
    workloads.set(workload, { primary, metrics: Object.fromEntries(metrics) });
  }
  requireKnown(
    [...directions.keys(), ...(choices.primary === undefined ? [] : [choices.primary])],
    workloads,
  );

  const warnings: Warning[] = [];
  if (unclear.size > 0) {
    const message = `Is lower or higher better for ${quotedList(unclear)}? Neither name nor unit tells, so lower is assumed. Say which by importing with --better METRIC=higher or --better METRIC=lower.`;
    warnings.push({ code: 'direction-assumed', message });
  }
  if (inexact.size > 0) {
    const message = `assume=exact is ignored for ${quotedList(inexact)}: a verdict takes repeated values, as from go test -count 10.`;
    warnings.push({ code: 'not-exact', message });
  }
  return { workloads, warnings };
}

function mergeDescriptions(groups: readonly Placed[]): Map<string, Description> {
  const described = new Map<string, Description>();
  for (const { series, file } of groups) {
    for (const [metric, stated] of series) {
      // Readers of JSON drop this key, and the metric's values would go with it.
      if (metric === '__proto__')
        throw badFile(file.path, stated.line, `a metric cannot be named ${quoted(metric)}.`, 'Rename it.');
      restate(
        file.path,
        metric,
        getOrAdd(described, metric, () => ({ line: stated.line })),
        stated,
      );
    }
  }
  return described;
}

function primaryOf(
  workload: string,
  path: string,
  described: Map<string, Description>,
  chosen: string | undefined,
): string {
  if (chosen !== undefined && described.has(chosen)) return chosen;
  const all = [...described];
  const [first, second] = all.filter(([, { primary }]) => primary);
  if (first && second) {
    const problem = `${quoted(workload)} has two primary metrics, ${quoted(first[0])} and ${quoted(second[0])}.`;
    throw badFile(
      path,
      second[1].line,
      problem,
      'Mark one metric of each workload as primary, or pass --primary.',
    );
  }
  return (first ?? all.find(([, { primary }]) => primary === undefined) ?? all[0])?.[0] ?? '';
}

function requireKnown(named: readonly string[], workloads: Map<string, DescribedWorkload>): void {
  const known = new Set([...workloads.values()].flatMap(({ metrics }) => Object.keys(metrics)));
  const unknown = named.find((metric) => !known.has(metric));
  if (unknown === undefined) return;
  throw new NodebenchError('input', `The files have no metric named ${quoted(unknown)}.`, {
    hint: `They have ${quotedList(known)}.`,
  });
}
