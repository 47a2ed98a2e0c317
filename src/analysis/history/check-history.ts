import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { NodebenchError } from '../../base/errors.js';
import { lacksKubernetes } from '../../result/no-kubernetes.js';
import { successiveNoise, upwardNoise } from '../../stats/series-noise.js';
import { medianOf } from '../../stats/shift.js';
import { listOf, plural } from '../wording.js';
import {
  relativeChange,
  seriesName,
  smallestChange,
  type History,
  type HistoryRun,
  type Point,
  type Series,
} from './history.js';
import { UNREADABLE_RUN } from './read-history.js';

interface HistoryCheckOptions {
  /** The label or folder of the run at which both baselines start. Default: the first on the same setup. */
  baseline?: string;
}

export interface BaselineTest {
  series: string;
  against: 'rolling' | 'pinned';
  unit: string;
  baseline: number;
  value: number;
  /** 0.05 is +5%. Null when the baseline is zero. */
  change: number | null;
  /** The value past which the run would have been a regression. */
  limit: number;
  regression: boolean;
}

export interface HistoryCheck {
  /** The newest run's label. */
  run: string;
  outcome: 'pass' | 'regression' | 'incomplete';
  tests: BaselineTest[];
  /** What keeps the data from passing. */
  problems: string[];
}

const MIN_EARLIER_RUNS = 5;
const PINNED_RUNS = 5;
const ROLLING_RUNS = 10;
const NOISE_RUNS = 50;
/** Shared by all of a night's tests. A gate that runs daily cannot afford the usual 5%. */
const FALSE_ALARM_RATE = 0.01;

/** Judges the newest run against the runs before it, by how much they vary among themselves. */
export function checkHistory(history: History, { baseline }: HistoryCheckOptions = {}): HistoryCheck {
  const newest = history.runs.length - 1;
  const run = history.runs[newest]!;
  const pin = baseline === undefined ? 0 : runNamed(history, baseline);
  const gating = history.series.filter(
    ({ gates, job, noKubernetes }) => gates && sameFamily(run, job, noKubernetes),
  );
  const measured = gating.filter(({ points }) => points.at(-1)?.index === newest);
  const problems = runProblems(history, run, gating);
  const tests = measured.flatMap((series) => {
    const latest = series.points.at(-1)!;
    const earlier = series.points.slice(0, -1).filter(({ setup }) => setup === latest.setup);
    const sincePin = earlier.filter(({ index }) => index >= pin);
    if (earlier.length >= MIN_EARLIER_RUNS && sincePin.length > 0) {
      return testsOf(series, earlier, sincePin, FALSE_ALARM_RATE / (2 * measured.length));
    }
    problems.push(tooFewRuns(series, earlier.length));
    return [];
  });
  if (measured.length === 0) problems.push('The newest run measured no gating metric.');
  const passOrIncomplete = problems.length > 0 ? 'incomplete' : 'pass';
  const outcome = tests.some(({ regression }) => regression) ? 'regression' : passOrIncomplete;
  return { run: run.label, outcome, tests, problems };
}

function sameFamily(run: HistoryRun, job: string, noKubernetes: boolean): boolean {
  return run.job === job && lacksKubernetes(run) === noKubernetes;
}

function runNamed({ runs }: History, name: string): number {
  const wanted = name.replace(/\/+$/, '');
  const earlier = runs.slice(0, -1);
  const index = [
    earlier.findIndex(({ label }) => label === wanted),
    earlier.findIndex(({ directory }) => `/${wanted}`.endsWith(`/${directory}`)),
  ].find((position) => position >= 0);
  if (index !== undefined) return index;
  throw new NodebenchError('input', `No run before the newest is named "${name}".`, {
    hint: `Give --baseline the label or folder of one: ${listOf(earlier.map(({ label }) => label).reverse())}.`,
  });
}

function runProblems({ runs, warnings }: History, run: HistoryRun, gating: readonly Series[]): string[] {
  const previous = runs
    .slice(0, -1)
    .findLastIndex((each) => sameFamily(run, each.job, lacksKubernetes(each)));
  const gone = gating.filter(({ kind, points }) => kind === 'value' && points.at(-1)?.index === previous);
  return [
    run.status !== 'complete' && `The newest run is ${run.status}.`,
    run.unmeasured.length > 0 && `The newest run has too few valid trials of ${listOf(run.unmeasured)}.`,
    gone.length > 0 &&
      `The newest run lacks ${listOf(gone.map((series) => seriesName(series)))}, which the run before had.`,
    warnings.some(({ code }) => code === UNREADABLE_RUN) &&
      'A result set could not be read, and may be the newest. Repair or remove it.',
  ].filter((problem) => problem !== false);
}

function tooFewRuns(series: Series, earlier: number): string {
  const name = seriesName(series);
  if (earlier >= MIN_EARLIER_RUNS) return `${name} has no comparable run since the one given as --baseline.`;
  const count = `${plural(earlier, 'comparable earlier run')}; the gate needs ${MIN_EARLIER_RUNS}`;
  const lastBreak = series.breaks.at(-1);
  return lastBreak
    ? `${name} is incomparable with older runs (${lastBreak.reason}) and has ${count}.`
    : `${name} has ${count}.`;
}

/** A one-sided prediction limit around each baseline's median, on the log scale where the values allow. */
function testsOf(
  series: Series,
  earlier: readonly Point[],
  sincePin: readonly Point[],
  alpha: number,
): BaselineTest[] {
  const { value } = series.points.at(-1)!;
  const logarithmic = earlier.every((point) => point.value > 0);
  const recent = earlier
    .slice(-NOISE_RUNS)
    .map((point) => (logarithmic ? Math.log(point.value) : point.value));
  const { sigma: bothWays, degreesOfFreedom } = successiveNoise(recent);
  const worse = series.better === 'lower' ? 1 : -1;
  const sigma = Math.max(bothWays, upwardNoise(recent.map((each) => worse * each)));
  const baselines = { rolling: sincePin.slice(-ROLLING_RUNS), pinned: sincePin.slice(0, PINNED_RUNS) };
  return (['rolling', 'pinned'] as const).map((against) => {
    const points = baselines[against];
    const baseline = medianOf(points.map((point) => point.value));
    // The variance of a median is about π/2 times that of a mean.
    const margin =
      tQuantile(1 - alpha, degreesOfFreedom) * sigma * Math.sqrt(1 + Math.PI / 2 / points.length);
    const noise = logarithmic ? baseline * Math.abs(Math.expm1(worse * margin)) : margin;
    const limit = baseline + worse * Math.max(noise, smallestChange(series, baseline));
    const change = relativeChange(baseline, value);
    const regression = worse * (value - limit) > 0;
    return {
      series: seriesName(series),
      against,
      unit: series.unit,
      baseline,
      value,
      change,
      limit,
      regression,
    };
  });
}
