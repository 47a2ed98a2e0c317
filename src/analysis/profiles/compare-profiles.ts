import type { Warning } from '../../base/warning.js';
import type { ResultSet } from '../../result/format.js';
import type { ProfiledProgram } from '../../result/profile.js';
import { FEWEST_COUNTED_ROUNDS } from '../../stats/sample-counts.js';
import { distinct } from '../grouping.js';
import type { Pair, Side } from '../sides.js';
import { listOf, plural } from '../wording.js';
import { hasProfiles, profileContrasts, roundCount, type ProfileContrast } from './contrasts.js';
import { growthIn, type FunctionTime } from './growth.js';
import { hotSpots } from './hot-spots.js';

export interface ProfileComparison {
  workload: string;
  candidate: string;
  program: ProfiledProgram;
  /** Those that grew beyond noise, the largest rise first. */
  functions: FunctionTime[];
}

/** The whole daemon's CPU seconds in a mean trial. */
export interface ProfileTotal extends Omit<FunctionTime, 'name'> {
  baseline: string;
  rounds: number;
  grew: boolean;
  /** The few of its comparison's functions that say where the time went. */
  hotSpots: string[];
}

export interface ProfileEvidence {
  /** One for each workload, candidate and daemon that has enough profiles to be judged. */
  profiles: ProfileComparison[];
  /** In the same order. */
  profileTotals: ProfileTotal[];
}

/** `sets` are one run, or the earlier and the later. */
export function compareProfiles(
  sets: readonly ResultSet[],
  pairs: readonly Pair<Side>[],
): ProfileEvidence & { notices: Warning[] } {
  const contrasts = profileContrasts(sets, pairs);
  const judged = contrasts.filter(canBeJudged);
  const evidence: ProfileEvidence = { profiles: [], profileTotals: [] };
  for (const contrast of judged) {
    const { workload, baseline, candidate, program } = contrast;
    const { total, totalGrew, functions } = growthIn(contrast, judged.length);
    evidence.profiles.push({ workload, candidate, program, functions });
    evidence.profileTotals.push({
      baseline,
      rounds: roundCount(contrast),
      baseline_s: total.baseline_s,
      candidate_s: total.candidate_s,
      grew: totalGrew,
      hotSpots: hotSpots(contrast, functions),
    });
  }
  return { ...evidence, notices: noticesOf(sets, contrasts) };
}

export function canBeJudged(contrast: ProfileContrast): boolean {
  return roundCount(contrast) >= FEWEST_COUNTED_ROUNDS;
}

function noticesOf(sets: readonly ResultSet[], contrasts: readonly ProfileContrast[]): Warning[] {
  const profiled = sets.filter(hasProfiles);
  const unreadable = distinct(contrasts.flatMap((contrast) => contrast.unreadable));
  const unjudged = contrasts
    .filter((contrast) => !canBeJudged(contrast))
    .map(({ program, workload, candidate }) => `${program} in ${workload} under ${candidate}`);
  const messages = {
    'one-run-profiled':
      profiled.length > 0 &&
      profiled.length < sets.length &&
      `Only ${profiled[0]!.directory} was profiled, which costs its daemons CPU time. No functions are compared.`,
    'unreadable-profiles':
      unreadable.length > 0 &&
      `${plural(unreadable.length, 'profile')} could not be read, such as ${unreadable[0]}.`,
    'too-few-profiles':
      unjudged.length > 0 &&
      `Naming functions takes profiles from ${FEWEST_COUNTED_ROUNDS} valid rounds. There are fewer of ${listOf(unjudged, ', ', 2)}.`,
  };
  return Object.entries(messages).flatMap(([code, message]) => (message ? { code, message } : []));
}
