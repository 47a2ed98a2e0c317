import { groupBy } from '../base/group-by.js';
import type { Trial } from '../result/format.js';
import { keyOf } from './grouping.js';

export interface CaseTrials {
  all: Trial[];
  valid: Trial[];
}

/** Gives one variant's trials of a workload in a scenario, which are none if it never ran. */
export function trialsByCase(
  trials: readonly Trial[],
): (variant: string, workload: string, scenario: string) => CaseTrials {
  const groups = groupBy(trials, ({ variant, workload, scenario }) => keyOf(variant, workload, scenario));
  return (variant, workload, scenario) => {
    const all = groups.get(keyOf(variant, workload, scenario)) ?? [];
    return { all, valid: all.filter(({ status }) => status === 'ok') };
  };
}

export function valuesOf(trials: readonly Trial[], metric: string): number[] {
  return trials.map(({ metrics }) => metrics[metric]).filter((value) => typeof value === 'number');
}
