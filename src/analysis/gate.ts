import type { ResultSet } from '../result/format.js';
import { compareVariants, type Analysis, type CompareOptions } from './compare.js';
import {
  comparisonChecks,
  findingChecks,
  limitChecks,
  runChecks,
  trialChecks,
  type Check,
} from './gate-checks.js';

export type { Check };

export interface CheckOptions extends CompareOptions {
  /** An inconclusive comparison does not pass. */
  strict?: boolean;
  /** Gate on trials that are not paired by round, although drift can then pass for a change. */
  allowUnpaired?: boolean;
}

/** `incomplete`: the data cannot answer. `inconclusive` occurs only when strict. */
export type Outcome = 'pass' | 'regression' | 'incomplete' | 'inconclusive';

export interface GateResult {
  outcome: Outcome;
  checks: Check[];
  analysis: Analysis;
}

export function checkResultSet(set: ResultSet, options: CheckOptions = {}): GateResult {
  const analysis = compareVariants(set, options);
  const checks = [
    ...findingChecks(analysis),
    ...runChecks(set.run),
    ...trialChecks(set.run, analysis),
    ...comparisonChecks(analysis, options.allowUnpaired ?? false),
    ...limitChecks(set.run, analysis),
  ];
  return { outcome: outcomeOf(checks, options.strict ?? false), checks, analysis };
}

/** A proven regression stands even when other data is missing: failing to pin is itself why trials are lost. */
function outcomeOf(checks: readonly Check[], strict: boolean): Outcome {
  const statuses = new Set(checks.map(({ status }) => status));
  if (statuses.has('regression')) return 'regression';
  if (statuses.has('incomplete') || statuses.has('ungated')) return 'incomplete';
  return strict && statuses.has('inconclusive') ? 'inconclusive' : 'pass';
}
