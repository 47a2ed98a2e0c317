import { NodebenchError } from '../base/errors.js';
import type { Machine } from '../base/machine.js';
import type { Warning } from '../base/warning.js';
import type { Component, ResultSet, Run } from '../result/format.js';
import { noticesOf, unpairedNotice, warningsOf } from './caveats.js';
import { describeDifference, runDifferences, type Difference } from './comparability.js';
import { compareCases, type Comparison } from './comparison.js';
import { explain, type Explanation } from './explanation.js';
import { findingsOf, type Finding } from './findings.js';
import { distinct } from './grouping.js';
import { DEFAULT_THRESHOLD } from './rules.js';
import { settingDifferences, type SettingDifference } from './settings.js';
import { sharedCases, sidesOf, type Pair, type Side } from './sides.js';
import { compareSpread, type SpreadComparison } from './spread.js';
import { countTrials, type Summary, type TrialCounts } from './summary.js';
import { listOf } from './wording.js';

export type { Comparison, Contrast, Verdict } from './comparison.js';
export type { Explanation, Finding, Summary };

export interface CompareOptions {
  /** The variant that the others are compared with. Default: the first; between runs, each with its namesake. */
  baseline?: string;
  /** A fraction. Replaces the job's general threshold, but not those it gives single metrics. */
  threshold?: number;
}

export interface CompareRunsOptions extends CompareOptions {
  /** Compare in spite of unlike hardware or changed workloads. */
  force?: boolean;
}

export interface RunOverview extends Pick<
  Run,
  'name' | 'provider' | 'status' | 'startedAt' | 'rounds' | 'seed' | 'command'
> {
  directory: string;
  machine?: Machine;
  trials: TrialCounts;
}

export interface VariantPair {
  baseline: string;
  candidate: string;
  settings: SettingDifference[];
}

/** Everything that a renderer needs, as plain data. */
export interface Analysis {
  /** Every metric of every case. The verdicts that count are those with `gating`. */
  comparisons: Comparison[];
  /** Differences in behaviour, to be said first. */
  findings: Finding[];
  /** One for each case and candidate. */
  explanations: Explanation[];
  spread: SpreadComparison[];
  /** One for each variant and case: medians, placements, trial counts and reasons. */
  summaries: Summary[];
  /** One run, or the earlier and the later. */
  runs: RunOverview[];
  /** Between two runs, names start with `before/` or `after/`. */
  variants: { name: string; kubelet?: Component }[];
  pairs: VariantPair[];
  /** Between two runs: what differs in their fingerprints and workloads. */
  differences: Difference[];
  threshold: number;
  /** To be shown with the numbers: no Kubernetes, synthetic data, unpaired, incomplete, forced. */
  notices: Warning[];
  warnings: Warning[];
}

/** Compares each variant of a run with the baseline. With one variant there are summaries alone. */
export function compareVariants(set: ResultSet, options: CompareOptions = {}): Analysis {
  const sides = sidesOf(set);
  const baseline = options.baseline === undefined ? sides[0] : sideNamed(sides, options.baseline, set);
  const others = sides.filter((side) => side !== baseline);
  const pairs = others.map((side): Pair<Side> => [baseline!, side]);
  const analysis = analyse([set], baseline ? [baseline, ...others] : [], pairs, options);
  return { ...analysis, warnings: warningsOf(set, sides) };
}

/** Compares each variant of a later run with its namesake in an earlier one. */
export function compareRuns(before: ResultSet, after: ResultSet, options: CompareRunsOptions = {}): Analysis {
  const differences = runDifferences(before.run, after.run);
  const blocking = differences.filter((difference) => difference.blocking).map(describeDifference);
  if (blocking.length > 0 && !options.force) {
    throw new NodebenchError('run', `The runs are incomparable:\n  ${blocking.join('\n  ')}`, {
      hint: 'Measure both as variants of one job, or pass --force to compare them as they are.',
    });
  }
  const [earlier, later] = [sidesOf(before, 'before/'), sidesOf(after, 'after/')];
  const baseline = options.baseline === undefined ? undefined : sideNamed(earlier, options.baseline, before);
  const pairs = matchSides(earlier, later, baseline);
  const analysis = analyse([before, after], distinct(pairs.flat()), pairs, options);
  if (blocking.length > 0) {
    analysis.notices.push({
      code: 'forced',
      message: 'The runs are incomparable, and were compared on request.',
    });
  }
  const unknown = [before, after].filter(({ run }) => !run.fingerprint.machine);
  const warnings = [
    ...warningsOf(before, earlier),
    ...warningsOf(after, later),
    ...unknown.map(({ directory }) => ({
      code: 'unknown-hardware',
      message: `${directory} does not record its hardware, so the runs may come from unlike machines.`,
    })),
  ];
  return { ...analysis, differences, warnings };
}

function sideNamed(sides: readonly Side[], name: string, { directory }: ResultSet): Side {
  const side = sides.find(({ variant }) => variant === name);
  if (side) return side;
  throw new NodebenchError('input', `${directory} has no variant named "${name}".`, {
    hint: `Its variants are ${variantList(sides)}.`,
  });
}

function matchSides(
  earlier: readonly Side[],
  later: readonly Side[],
  baseline: Side | undefined,
): Pair<Side>[] {
  const only = baseline ?? (earlier.length === 1 && later.length === 1 ? earlier[0] : undefined);
  const pairs = later.flatMap((side) => {
    const match = only ?? earlier.find(({ variant }) => variant === side.variant);
    return match ? [[match, side] as const] : [];
  });
  if (pairs.length === 0) {
    const message = `The runs share no variant: one has ${variantList(earlier)}, the other ${variantList(later)}.`;
    throw new NodebenchError('run', message, { hint: 'Name a variant of the first run with --baseline.' });
  }
  if (pairs.some((pair) => sharedCases(pair).length > 0)) return pairs;
  throw new NodebenchError('run', 'The runs share no workload and scenario.', {
    hint: 'Compare two runs of the same job.',
  });
}

function variantList(sides: readonly Side[]): string {
  return listOf(sides.map(({ variant }) => variant));
}

function analyse(
  sets: readonly ResultSet[],
  sides: readonly Side[],
  pairs: readonly Pair<Side>[],
  options: CompareOptions,
): Omit<Analysis, 'warnings'> {
  const { gate } = sets.at(-1)!.run;
  const threshold = options.threshold ?? gate?.threshold ?? DEFAULT_THRESHOLD;
  const sameRun = sets.length === 1;
  const casePairs = pairs.flatMap(sharedCases);
  const byContrast = compareCases(casePairs, { ...gate, threshold }, sameRun);
  const comparisons = byContrast.flat();
  const summaries = sides.flatMap(({ cases }) => [...cases.values()].map(({ summary }) => summary));
  return {
    comparisons,
    findings: pairs.flatMap(findingsOf),
    explanations: explain(byContrast),
    spread: compareSpread(casePairs, sameRun),
    summaries,
    runs: sets.map(overview),
    variants: sides.map(({ name, variant, run }) => ({
      name,
      kubelet: run.fingerprint.variants?.[variant]?.kubelet,
    })),
    pairs: pairs.map((pair) => ({
      baseline: pair[0].name,
      candidate: pair[1].name,
      settings: settingDifferences(...pair),
    })),
    differences: [],
    threshold,
    notices: [...noticesOf(sets, summaries), ...unpairedNotice(comparisons)],
  };
}

function overview({ directory, run, trials }: ResultSet): RunOverview {
  const { name, provider, status, startedAt, rounds, seed, command, fingerprint } = run;
  const { machine } = fingerprint;
  return {
    directory,
    name,
    provider,
    status,
    startedAt,
    rounds,
    seed,
    command,
    machine,
    trials: countTrials(trials),
  };
}
