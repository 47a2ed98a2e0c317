import { mean, sumSimple } from 'simple-statistics';
import { hasCountRisen } from '../../stats/sample-counts.js';
import type { ProfileContrast, ProfiledRound } from './contrasts.js';

// A machine that runs a little slower for one side raises every function by a few percent.
const LEAST_RISE = 0.1;
// Functions with a handful of samples could never be named, so they do not count as questions asked.
const FEWEST_SAMPLES = 8;
/** Stands for all of a daemon's samples. No function has this name. */
const WHOLE_PROGRAM = '';

/** Mean CPU seconds in a trial, in the function and all that it calls. */
export interface FunctionTime {
  name: string;
  baseline_s: number;
  candidate_s: number;
}

export interface Growth {
  total: FunctionTime;
  totalGrew: boolean;
  /** Those that grew beyond noise, the largest rise first. */
  functions: FunctionTime[];
}

export function riseOf({ baseline_s, candidate_s }: Omit<FunctionTime, 'name'>): number {
  return candidate_s - baseline_s;
}

/** Needs a round on each side. `contrastCount` is how many are judged together. */
export function growthIn({ rounds, paired }: ProfileContrast, contrastCount: number): Growth {
  const [before, after] = [rounds[0].map(samplesByFunction), rounds[1].map(samplesByFunction)];
  const countsOf = (side: Map<string, number>[], name: string): number[] =>
    side.map((round) => round.get(name) ?? 0);
  const names = [...new Set(after.flatMap((round) => [...round.keys()]))].filter(
    (name) => sumSimple(countsOf([...before, ...after], name)) >= FEWEST_SAMPLES,
  );
  // A daemon's routine work goes on for as long as a trial does, so a longer trial alone names nothing.
  const stretch = Math.max(1, meanDuration(rounds[1]) / meanDuration(rounds[0]));
  const grown = names.filter((name) => {
    const baseline = countsOf(before, name).map((count) => count * stretch);
    const candidate = countsOf(after, name);
    return (
      mean(candidate) > mean(baseline) * (1 + LEAST_RISE) &&
      hasCountRisen({ baseline, candidate, paired }, names.length * contrastCount)
    );
  });
  const secondsOf = (side: 0 | 1, name: string): number => {
    const trials = rounds[side][0]!;
    const counts = countsOf(side === 0 ? before : after, name);
    return Number(((mean(counts) * trials[0]!.periodSeconds) / trials.length).toPrecision(6));
  };
  const timeOf = (name: string): FunctionTime => ({
    name,
    baseline_s: secondsOf(0, name),
    candidate_s: secondsOf(1, name),
  });
  return {
    total: timeOf(WHOLE_PROGRAM),
    totalGrew: grown.includes(WHOLE_PROGRAM),
    functions: grown
      .filter((name) => name !== WHOLE_PROGRAM)
      .map(timeOf)
      .sort((a, b) => riseOf(b) - riseOf(a)),
  };
}

function samplesByFunction(round: ProfiledRound): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { stacks, periodSeconds } of round)
    for (const { frames, seconds } of stacks)
      // A function that calls itself is on the stack only once.
      for (const name of new Set([WHOLE_PROGRAM, ...frames]))
        counts.set(name, (counts.get(name) ?? 0) + seconds / periodSeconds);
  return counts;
}

function meanDuration(rounds: readonly ProfiledRound[]): number {
  return mean(rounds.flat().map(({ durationSeconds }) => durationSeconds));
}
