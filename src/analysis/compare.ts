import { NodebenchError } from '../base/errors.js';
import type { ResultSet } from '../result/format.js';
import type { Analysis, Evidence, RunOverview, VariantPair } from './analysis.js';
import { answerOf } from './answer/answer.js';
import { noticesOf, oneSampleNotice, unpairedNotice, warningsOf } from './caveats.js';
import { describeDifference, runDifferences } from './comparability.js';
import { compareCases } from './comparison.js';
import { trialNotices, unprovedNotice } from './doubts.js';
import { explain, type Explanation } from './explanation.js';
import { findingsOf, type Finding } from './findings.js';
import { distinct } from './grouping.js';
import { compareProfiles } from './profiles/compare-profiles.js';
import { roundSecondsOf } from './rounds-advice.js';
import { DEFAULT_THRESHOLD, withMetrics } from './rules.js';
import { setTimeNotice } from './set-time.js';
import { settingDifferences } from './settings.js';
import { sharedCases, sidesOf, type Pair, type Side } from './sides.js';
import { compareSpread } from './spread.js';
import { countTrials, type Summary } from './summary.js';
import { sweepsOf } from './sweep.js';
import { caseName, listOf } from './wording.js';

export type { Comparison, Contrast, Verdict } from './comparison.js';
export type { Analysis, Evidence, Explanation, RunOverview, VariantPair, Finding, Summary };

export interface CompareOptions {
  /** The variant that the others are compared with. Default: the first; between runs, each with its namesake. */
  baseline?: string;
  /** A fraction. Replaces the job's general threshold, but not those it gives single metrics. */
  threshold?: number;
  /** Metrics that gate beside the primary ones and those of the job's gate. */
  metrics?: readonly string[];
}

export interface CompareRunsOptions extends CompareOptions {
  /** Compare in spite of unlike hardware or changed workloads. */
  force?: boolean;
}

/** Compares each variant of a run with the baseline. With one variant there are summaries alone. */
export function compareVariants(set: ResultSet, options: CompareOptions = {}): Analysis {
  const sides = sidesOf(set);
  const baseline = options.baseline === undefined ? sides[0] : sideNamed(sides, options.baseline, set);
  const others = sides.filter((side) => side !== baseline);
  const pairs = others.map((side): Pair<Side> => [baseline!, side]);
  const analysis = analyse([set], baseline ? [baseline, ...others] : [], pairs, options);
  return answered({ ...analysis, warnings: warningsOf(set, sides) });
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
  return answered({ ...analysis, differences, warnings });
}

function answered(evidence: Evidence): Analysis {
  return { answer: answerOf(evidence).headline, ...evidence };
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
): Omit<Evidence, 'warnings'> {
  const { run, trials } = sets.at(-1)!;
  const threshold = options.threshold ?? run.gate?.threshold ?? DEFAULT_THRESHOLD;
  const addedMetrics = distinct(options.metrics ?? []);
  const gate = withMetrics({ ...run.gate, threshold }, addedMetrics, run.workloads);
  const sameRun = sets.length === 1;
  const casePairs = pairs.flatMap(sharedCases);
  const byContrast = compareCases(casePairs, gate, sameRun, sameRun ? roundSecondsOf(trials) : null);
  const comparisons = byContrast.flat();
  const withheld = new Set(comparisons.filter((row) => row.withheld).map(caseName));
  const summaries = sides.flatMap(({ cases }) => [...cases.values()].map(({ summary }) => summary));
  const variantPairs = pairs.map((pair): VariantPair => ({
    baseline: pair[0].name,
    candidate: pair[1].name,
    settings: settingDifferences(...pair),
  }));
  const { notices: profileNotices, ...profileEvidence } = compareProfiles(sets, pairs);
  return {
    comparisons,
    findings: pairs.flatMap(findingsOf),
    explanations: explain(byContrast, casePairs),
    sweeps: sameRun ? sweepsOf(run, sides, gate).filter((sweep) => !withheld.has(caseName(sweep))) : [],
    spread: compareSpread(casePairs, sameRun),
    ...profileEvidence,
    summaries,
    runs: sets.map(overview),
    variants: sides.map((side) => ({
      name: side.name,
      kubelet: side.run.fingerprint.variants?.[side.variant]?.kubelet,
      features: side.features,
    })),
    pairs: variantPairs,
    differences: [],
    threshold,
    addedMetrics,
    notices: [
      ...noticesOf(sets, summaries),
      ...trialNotices(sets),
      ...unprovedNotice(sides, variantPairs),
      ...setTimeNotice(comparisons),
      ...unpairedNotice(comparisons),
      ...(sameRun ? oneSampleNotice(sets[0]!, comparisons) : []),
      ...profileNotices,
    ],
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
    lastRound: trials.reduce((last, { round = 0 }) => Math.max(last, round), 0),
    fileSystems: Object.fromEntries(
      run.workloads.flatMap((each) => (each.fileSystem ? [[each.name, each.fileSystem]] : [])),
    ),
  };
}
