import { groupBy } from '../../base/group-by.js';
import type { ResultSet, Trial } from '../../result/format.js';
import { PROFILED_PROGRAMS, type CpuProfile, type ProfiledProgram } from '../../result/profile.js';
import { sharedCases, type Case, type Pair, type Side } from '../sides.js';
import { profileOf } from './read-profiles.js';

/** The profiles of one round, one for each scenario. */
export type ProfiledRound = CpuProfile[];

/** One daemon's profiles of one workload, on both sides. The scenarios are pooled, since samples are scarce. */
export interface ProfileContrast {
  workload: string;
  baseline: string;
  candidate: string;
  program: ProfiledProgram;
  /** Equal positions then hold the same round. */
  paired: boolean;
  rounds: Pair<ProfiledRound[]>;
  /** Why files that the trials name were left out. */
  unreadable: string[];
}

export function hasProfiles({ run, trials }: ResultSet): boolean {
  return run.job?.profile === true || trials.some(({ profiles }) => profiles);
}

/** `sets` are one run, or the earlier and the later. */
export function profileContrasts(
  sets: readonly ResultSet[],
  pairs: readonly Pair<Side>[],
): ProfileContrast[] {
  if (!sets.every(hasProfiles)) return [];
  return pairs.flatMap((pair) =>
    [...groupBy(sharedCases(pair), ([, { workload }]) => workload.name)].flatMap(([workload, cases]) =>
      PROFILED_PROGRAMS.map((program) => ({
        workload,
        baseline: pair[0].name,
        candidate: pair[1].name,
        program,
        ...matchRounds(sets, cases, program),
      })),
    ),
  );
}

function matchRounds(
  sets: readonly ResultSet[],
  cases: readonly Pair<Case>[],
  program: ProfiledProgram,
): Pick<ProfileContrast, 'paired' | 'rounds' | 'unreadable'> {
  const paired = sets.length === 1;
  const unreadable: string[] = [];
  const read = (set: ResultSet, trials: readonly Trial[]): Map<Trial['round'], CpuProfile> => {
    const byRound = new Map<Trial['round'], CpuProfile>();
    for (const trial of trials) {
      const profile = profileOf(set, trial, program);
      if (profile instanceof Error) unreadable.push(profile.message);
      else if (profile) byRound.set(trial.round, profile);
    }
    return byRound;
  };
  const scenarios = cases
    .map(([before, after]) => [read(sets[0]!, before.valid), read(sets.at(-1)!, after.valid)] as const)
    .filter((sides) => sides.every(({ size }) => size > 0));
  // A round that lacks a scenario would change the mix.
  const roundsOf = (side: 0 | 1): ProfiledRound[] => {
    const needed = paired ? scenarios.flat() : scenarios.map((sides) => sides[side]);
    return [...(needed[0]?.keys() ?? [])]
      .filter((round) => needed.every((byRound) => byRound.has(round)))
      .map((round) => scenarios.map((sides) => sides[side].get(round)!));
  };
  return { paired, rounds: [roundsOf(0), roundsOf(1)], unreadable };
}

export function roundCount({ rounds }: ProfileContrast): number {
  return Math.min(rounds[0].length, rounds[1].length);
}
