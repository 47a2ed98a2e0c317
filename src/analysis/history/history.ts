import type { Warning } from '../../base/warning.js';
import type { MetricInfo, Run } from '../../result/format.js';
import { lacksKubernetes, withCaveat } from '../../result/no-kubernetes.js';
import { caseName } from '../wording.js';

/** Plain data: `history --format json` prints it as it is. Every `index` is a position in `runs`. */
export interface History {
  /** Oldest first. */
  runs: HistoryRun[];
  series: Series[];
  /** Result sets that could not be read. */
  skipped: SkippedRun[];
  warnings: Warning[];
}

export interface HistoryRun {
  /** Its CI build or imported `run` value, else its folder. */
  label: string;
  /** Relative to the folder that was searched. */
  directory: string;
  job: string;
  provider: string;
  status: Run['status'];
  startedAt?: string;
  /** Gating metrics that fewer than half of their trials measured. */
  unmeasured: string[];
}

export interface SkippedRun {
  directory: string;
  /** Nothing shows that it came before the newest run that could be read. */
  mayBeNewest: boolean;
}

export interface Series extends MetricInfo {
  job: string;
  workload: string;
  scenario: string;
  /** For a ratio, `candidate/baseline`. */
  variant: string;
  metric: string;
  /** `ratio` is one variant over the baseline within each run, which cancels what the host did that day. */
  kind: 'value' | 'ratio';
  /** Measured by the `process` provider. */
  noKubernetes: boolean;
  primary: boolean;
  /** A primary metric, or one that the job's gate names. The others only explain. */
  gates: boolean;
  /** The smallest change that counts, as a fraction. */
  threshold: number;
  /** In the metric's unit, when the job's gate gives one. Replaces `threshold`. */
  absoluteThreshold?: number;
  points: Point[];
  changePoints: ChangePoint[];
  drifts: Drift[];
  breaks: Break[];
  /** The newest run of its job has no value for it. */
  stopped: boolean;
  /** From the first few to the last few runs on the newest setup, as a fraction. Null with too few. */
  trend: number | null;
}

export interface Point {
  index: number;
  /** The median of the run's valid trials. */
  value: number;
  /** Points with the same number share hardware and work. Only they are compared. */
  setup: number;
}

export interface ChangePoint {
  /** The first run after the change. */
  index: number;
  /** The levels on either side. */
  before: number;
  after: number;
  /** 0.05 is +5%. Null when the level before was zero. */
  change: number | null;
  verdict: 'better' | 'worse';
  /** What else differs from the run before, such as the kubelet's version. */
  differences: string[];
  /** The log of a typical trial after the change, within its run's folder. */
  log?: string;
}

/** A gradual change. Its `index` is the run at which it began, and `differences` span all of it. */
export interface Drift extends ChangePoint {
  lastIndex: number;
}

export interface Break {
  /** The first run on other hardware, or of other work. */
  index: number;
  reason: string;
}

/** As tables, charts and messages name it. `withJob` tells the series of several jobs apart. */
export function seriesName(series: Series, withJob = false): string {
  const name = `${withJob ? `${series.job}: ` : ''}${caseName(series)} ${series.variant} ${series.metric}`;
  return withCaveat(name, series.noKubernetes);
}

/** Whether the run is one that the series could have a point in. */
export function sharesJob(
  run: HistoryRun,
  { job, noKubernetes }: Pick<Series, 'job' | 'noKubernetes'>,
): boolean {
  return run.job === job && lacksKubernetes(run) === noKubernetes;
}

/** The position of the run that the series was measured in before this one. */
export function runBefore({ points }: Series, index: number): number | undefined {
  const position = points.findIndex((point) => point.index === index);
  return points.slice(0, position).findLast(({ setup }) => setup === points[position]?.setup)?.index;
}

export function jobName({ job, noKubernetes }: Series): string {
  return withCaveat(job, noKubernetes);
}

export function relativeChange(before: number, after: number): number | null {
  if (before === after) return 0;
  return before === 0 ? null : (after - before) / Math.abs(before);
}

/** The series' threshold in its own unit, at this level. */
export function smallestChange({ absoluteThreshold, threshold }: Series, level: number): number {
  return absoluteThreshold ?? threshold * Math.abs(level);
}
