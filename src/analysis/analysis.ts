import type { Machine } from '../base/machine.js';
import type { Warning } from '../base/warning.js';
import type { Component, Run } from '../result/format.js';
import type { Difference } from './comparability.js';
import type { Comparison } from './comparison.js';
import type { Explanation } from './explanation.js';
import type { Finding } from './findings.js';
import type { ProfileEvidence } from './profiles/compare-profiles.js';
import type { Feature } from './sides.js';
import type { SpreadComparison } from './spread.js';
import type { Summary, TrialCounts } from './summary.js';
import type { Sweep } from './sweep.js';

export interface RunOverview extends Pick<
  Run,
  'name' | 'provider' | 'status' | 'startedAt' | 'rounds' | 'seed' | 'command'
> {
  directory: string;
  machine?: Machine;
  trials: TrialCounts;
  /** The last one that has a trial, or 0. */
  lastRound: number;
  /** By workload, for those that use a disk. */
  fileSystems: Record<string, string>;
}

/** A setting of the kubelet, the node or a pod whose value differs. Values are as shown; `unset` stands for an absent one. */
export interface SettingDifference {
  /** Dotted, such as `featureGates.MemoryQoS`. */
  key: string;
  before: string;
  after: string;
  /** False when the jobs did not ask for the difference, as with a default that a release changed. */
  asked: boolean;
}

export interface VariantPair {
  baseline: string;
  candidate: string;
  settings: SettingDifference[];
}

/** Everything that a renderer needs, as plain data. */
export interface Analysis extends Evidence {
  /** The headline: what changed, by how much, and how surely. */
  answer: string;
}

/** What the answer is drawn from. */
export interface Evidence extends ProfileEvidence {
  /** Every metric of every case. The verdicts that count are those with `gating`. */
  comparisons: Comparison[];
  /** Differences in behaviour, to be said first. */
  findings: Finding[];
  /** One for each case and candidate. */
  explanations: Explanation[];
  /** Where the job has a `sweep`: one for each case and base. */
  sweeps: Sweep[];
  spread: SpreadComparison[];
  /** One for each variant and case: medians, placements, trial counts and reasons. */
  summaries: Summary[];
  /** One run, or the earlier and the later. */
  runs: RunOverview[];
  /** Between two runs, names start with `before/` or `after/`. */
  variants: { name: string; kubelet?: Component; features: Feature[] }[];
  pairs: VariantPair[];
  /** Between two runs: what differs in their fingerprints and workloads. */
  differences: Difference[];
  threshold: number;
  /** Those that `metrics` or `--metric` named. */
  addedMetrics: string[];
  /** To be shown with the numbers: no Kubernetes, synthetic data, unpaired, incomplete, forced. */
  notices: Warning[];
  warnings: Warning[];
}
