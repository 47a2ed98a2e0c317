import { NodebenchError } from '../base/errors.js';
import { suggest } from '../base/suggestion.js';
import type { Gate, WorkloadInfo } from '../result/format.js';
import type { CaseId } from './summary.js';

export const DEFAULT_THRESHOLD = 0.02;

export interface RuleScope {
  metric: string;
  workload?: string;
  scenario?: string;
}

/** How one metric is judged in one case. */
interface Criterion {
  gating: boolean;
  /** A fraction of the baseline. */
  threshold: number;
  /** In the metric's unit. Replaces `threshold`. */
  absolute?: number;
}

export function ruleApplies(rule: RuleScope, workload: WorkloadInfo, scenario: CaseId['scenario']): boolean {
  // Every workload lists the neighbour's metrics, also for the scenario that has no neighbour.
  if (rule.metric.startsWith('neighbour_') && scenario === 'alone') return false;
  return (
    Object.hasOwn(workload.metrics, rule.metric) &&
    (rule.workload ?? workload.name) === workload.name &&
    (rule.scenario ?? scenario) === scenario
  );
}

/** Of the rules that match, the narrowest wins, and of equally narrow ones the last. */
export function criterionFor(
  gate: Gate,
  workload: WorkloadInfo,
  scenario: string,
  metric: string,
): Criterion {
  const rule = (gate.metrics ?? [])
    .filter((each) => each.metric === metric && ruleApplies(each, workload, scenario))
    .sort((a, b) => narrowness(a) - narrowness(b))
    .at(-1);
  return {
    gating: rule !== undefined || metric === workload.primary,
    threshold: rule?.threshold ?? gate.threshold ?? DEFAULT_THRESHOLD,
    // A share that falls from 0.2% to 0.1% has not halved in any way that matters.
    absolute:
      rule?.absolute ??
      (metric === 'waiting_ratio' && rule?.threshold === undefined ? DEFAULT_THRESHOLD : undefined),
  };
}

/** The gate, with more metrics gating. They come first, so that the job's own rules for them still win. */
export function withMetrics(gate: Gate, names: readonly string[], workloads: readonly WorkloadInfo[]): Gate {
  if (names.length === 0) return gate;
  const known = new Set(
    workloads.flatMap((workload) =>
      Object.keys(workload.metrics).filter((metric) =>
        workload.scenarios.some((scenario) => ruleApplies({ metric }, workload, scenario)),
      ),
    ),
  );
  const unknown = names.find((name) => !known.has(name));
  if (unknown !== undefined)
    throw new NodebenchError('input', `The run has no metric named "${unknown}".`, {
      hint: suggest(unknown, [...known]),
    });
  return { ...gate, metrics: [...names.map((metric) => ({ metric })), ...(gate.metrics ?? [])] };
}

function narrowness({ workload, scenario }: RuleScope): number {
  return (workload === undefined ? 0 : 2) + (scenario === undefined ? 0 : 1);
}
