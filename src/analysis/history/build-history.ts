import { groupBy } from '../../base/group-by.js';
import type { Run } from '../../result/format.js';
import { lacksKubernetes } from '../../result/no-kubernetes.js';
import { findChanges, type Step } from '../../stats/change-points.js';
import { medianOf } from '../../stats/shift.js';
import { describeDifference, runDifferences, type Difference } from '../comparability.js';
import { keyOf } from '../grouping.js';
import { criterionFor } from '../rules.js';
import {
  relativeChange,
  smallestChange,
  type Break,
  type ChangePoint,
  type Drift,
  type History,
  type HistoryRun,
  type Point,
  type Series,
} from './history.js';
import type { Level, RunLevels } from './run-levels.js';
import { concerns, Setups } from './setups.js';

export interface HistoryOptions {
  /** A fraction. Replaces the job's general threshold, but not those it gives single metrics. */
  threshold?: number;
}

interface Track {
  /** The newest run decides a series' unit and threshold. */
  level: Level;
  run: Run;
  family: string;
  points: Point[];
  /** By the run's position. */
  logs: Map<number, string>;
}

type DifferencesBetween = (earlier: Point, later: Point) => Difference[];

const TREND_RUNS = 5;

/** Lines up runs, given oldest first, as series. Jobs stay apart, as do runs with and without Kubernetes. */
export function buildHistory(runs: readonly RunLevels[], { threshold }: HistoryOptions = {}): History {
  const tracks = new Map<string, Track>();
  const setupsByFamily = new Map<string, Setups>();
  const newestByFamily = new Map<string, number>();
  for (const [index, { run, levels }] of runs.entries()) {
    const family = keyOf(run.name, lacksKubernetes(run));
    newestByFamily.set(family, index);
    const setups = setupsByFamily.get(family) ?? new Setups();
    setupsByFamily.set(family, setups);
    const setupOf = setups.assign(run);
    for (const level of levels) {
      const key = keyOf(family, level.workload.name, level.scenario, level.variant, level.metric, level.kind);
      const { points, logs } = tracks.get(key) ?? { points: [] as Point[], logs: new Map<number, string>() };
      if (level.log !== undefined) logs.set(index, level.log);
      points.push({ index, value: level.value, setup: setupOf.get(level.workload.name) ?? 0 });
      tracks.set(key, { level, run, family, points, logs });
    }
  }

  const known = new Map<string, Difference[]>();
  const differencesBetween: DifferencesBetween = (earlier, later) => {
    const key = keyOf(earlier.index, later.index);
    const found = known.get(key) ?? runDifferences(runs[earlier.index]!.run, runs[later.index]!.run);
    known.set(key, found);
    return found;
  };
  const series = [...tracks.values()].map((track) => ({
    ...seriesOf(track, threshold, differencesBetween),
    stopped: track.points.at(-1)?.index !== newestByFamily.get(track.family),
  }));
  return { runs: runs.map(overview), series, skipped: [], warnings: [] };
}

function overview({ directory, run, unmeasured }: RunLevels): HistoryRun {
  const { name: job, provider, status, startedAt, ci } = run;
  const label = ci?.build ?? (directory === '.' ? job : directory);
  return { label, directory, job, provider, status, startedAt, unmeasured };
}

function seriesOf(
  { level, run, points, logs }: Track,
  threshold: number | undefined,
  between: DifferencesBetween,
): Series {
  const { workload, scenario, variant, metric, kind, info } = level;
  const gate = { ...run.gate, threshold: threshold ?? run.gate?.threshold };
  const criterion = criterionFor(gate, workload, scenario, metric);
  const series: Series = {
    job: run.name,
    workload: workload.name,
    scenario,
    variant,
    metric,
    kind,
    ...info,
    noKubernetes: lacksKubernetes(run),
    primary: metric === workload.primary,
    // A threshold in the metric's unit says nothing about a ratio.
    gates: criterion.gating && (kind === 'value' || criterion.absolute === undefined),
    threshold: criterion.threshold,
    absoluteThreshold: kind === 'value' ? criterion.absolute : undefined,
    changePoints: [],
    drifts: [],
    breaks: [],
    stopped: false,
    trend: trendOf(points),
    points,
  };
  return { ...series, ...changesOf(series, logs, between), breaks: breaksOf(series, between) };
}

function changesOf(
  series: Series,
  logs: Track['logs'],
  between: DifferencesBetween,
): Pick<Series, 'changePoints' | 'drifts'> {
  const variants = series.kind === 'ratio' ? series.variant.split('/') : [series.variant];
  const relevant = (difference: Difference): boolean =>
    concerns(difference, series.workload) &&
    (difference.variant === undefined || variants.includes(difference.variant));
  const changePoints: ChangePoint[] = [];
  const drifts: Drift[] = [];
  for (const points of groupBy(series.points, ({ setup }) => setup).values()) {
    const described = ({ index, before, after }: Step, from: number, to: number): ChangePoint => ({
      index: points[index]!.index,
      before,
      after,
      change: relativeChange(before, after),
      verdict: after > before === (series.better === 'higher') ? 'better' : 'worse',
      differences: between(points[from]!, points[to]!).filter(relevant).map(describeDifference),
      log: logs.get(points[to]!.index),
    });
    const found = findChanges(
      points.map(({ value }) => value),
      (before, after) => Math.abs(after - before) > smallestChange(series, before),
    );
    for (const step of found.steps) changePoints.push(described(step, step.index - 1, step.index));
    for (const drift of found.drifts) {
      const { index, lastIndex } = drift;
      drifts.push({ ...described(drift, index, lastIndex), lastIndex: points[lastIndex]!.index });
    }
  }
  const inOrder = (a: ChangePoint, b: ChangePoint): number => a.index - b.index;
  return { changePoints: changePoints.sort(inOrder), drifts: drifts.sort(inOrder) };
}

function breaksOf({ points, workload }: Series, between: DifferencesBetween): Break[] {
  return points.flatMap((point, position) => {
    const previous = points[position - 1];
    if (!previous || previous.setup === point.setup) return [];
    const causes = between(previous, point).filter((each) => each.blocking && concerns(each, workload));
    const reason = causes.map(describeDifference).join('; ') || 'hardware or work differs from earlier runs';
    return { index: point.index, reason };
  });
}

function trendOf(points: readonly Point[]): number | null {
  const values = points.filter(({ setup }) => setup === points.at(-1)?.setup).map(({ value }) => value);
  const width = Math.min(TREND_RUNS, Math.floor(values.length / 2));
  if (width < 3) return null;
  return relativeChange(medianOf(values.slice(0, width)), medianOf(values.slice(-width)));
}
