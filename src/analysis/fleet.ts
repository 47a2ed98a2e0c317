import type { FleetResult, TargetFailure } from '../result/fleet.js';
import { compareRuns, compareVariants, type Analysis, type CompareRunsOptions } from './compare.js';
import type { Check } from './gate-checks.js';
import { checkResultSet, type CheckOptions, type GateResult, type Outcome } from './gate.js';

// As within one run, a proven regression stands even when other data is missing.
const GRAVEST_FIRST: Outcome[] = ['regression', 'incomplete', 'inconclusive', 'pass'];

export interface TargetAnalysis {
  name: string;
  analysis?: Analysis | undefined;
  failure?: Omit<TargetFailure, 'at'> | undefined;
}

/** Variants are compared within each target, and no figure is pooled across machines. */
export interface FleetAnalysis {
  name: string;
  targets: TargetAnalysis[];
}

export interface TargetGate extends TargetAnalysis {
  outcome: Outcome;
  /** Whether it ran without an error, then the checks of its result set. */
  checks: Check[];
  gate?: GateResult | undefined;
}

export interface FleetGate extends FleetAnalysis {
  outcome: Outcome;
  targets: TargetGate[];
}

export function compareFleet(
  { name, targets }: FleetResult,
  options: CompareRunsOptions = {},
): FleetAnalysis {
  return {
    name,
    targets: targets.map(({ set, ...target }) => ({
      ...target,
      analysis: set && compareVariants(set, options),
    })),
  };
}

/** Each target of the later run against its namesake in the earlier. */
export function compareFleets(
  before: FleetResult,
  after: FleetResult,
  options: CompareRunsOptions = {},
): FleetAnalysis {
  const names = new Set([...before.targets, ...after.targets].map(({ name }) => name));
  const targets = [...names].map((name): TargetAnalysis => {
    const [earlier, later] = [before, after].map(
      (run) => run.targets.find((each) => each.name === name)?.set,
    );
    if (earlier && later) return { name, analysis: compareRuns(earlier, later, options) };
    return { name, failure: { message: `${(earlier ? after : before).directory} has no results for it.` } };
  });
  return { name: after.name, targets };
}

export function checkFleet(fleet: FleetResult, options: CheckOptions = {}): FleetGate {
  const targets = fleet.targets.map(({ name, set, failure }): TargetGate => {
    const gate = set && checkResultSet(set, options);
    const ran: Check = {
      kind: 'run',
      name: 'the target ran',
      status: failure ? 'incomplete' : 'pass',
      message: failure?.message ?? 'It reported no error.',
      owners: [],
      values: {},
    };
    const outcome = gravest([gate?.outcome ?? 'incomplete', failure ? 'incomplete' : 'pass']);
    return { name, failure, gate, outcome, analysis: gate?.analysis, checks: [ran, ...(gate?.checks ?? [])] };
  });
  return { name: fleet.name, outcome: gravest(targets.map(({ outcome }) => outcome)), targets };
}

function gravest(outcomes: readonly Outcome[]): Outcome {
  return GRAVEST_FIRST.find((outcome) => outcomes.includes(outcome))!;
}
