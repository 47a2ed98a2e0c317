import { NodebenchError } from '../../base/errors.js';
import { isOwnMetric } from '../../result/standard-metrics.js';
import { caseName, formatChange, listOf, plural, RELATIVE } from '../wording.js';
import { baselineTests, type BaselineTest } from './baseline-tests.js';
import { seriesName, sharesJob, type History, type Point, type Series } from './history.js';
import { ageProblems, runProblems, vanishedSeries } from './run-problems.js';
import { starvedSeries } from './starved-series.js';

export interface HistoryCheckOptions {
  /** The label or folder of the run at which both baselines start. Default: the first on the same setup. */
  baseline?: string;
  /** Pass even when every series is still building its baseline. */
  allowNew?: boolean;
  maxAgeMs?: number;
}

export interface HistoryCheck {
  /** The newest run's label. */
  run: string;
  /** The position of the run that --baseline names. */
  baselineIndex?: number;
  outcome: 'pass' | 'regression' | 'incomplete';
  tests: BaselineTest[];
  /** Gating series that the newest run measured, and that were not tested. */
  untested: Untested[];
  /** The workloads' own metrics that do not gate, and would have failed. */
  alsoWorse: BaselineTest[];
  /** What keeps the data from passing. */
  problems: string[];
}

export interface Untested {
  series: string;
  /** `new` is building its baseline, `overdue` has taken too long to, and `accepted` starts anew at --baseline. */
  reason: 'new' | 'overdue' | 'accepted';
  message: string;
  /** Accepted, and would have failed otherwise. */
  worse?: boolean;
}

const MIN_EARLIER_RUNS = 5;
/** Enough for four kinds of machine that take turns. Work that changes every night must not pass for ever. */
const MOST_RUNS_WITHOUT_BASELINE = 20;
/** Shared by all of a night's tests. A gate that runs daily cannot afford the usual 5%. */
const FALSE_ALARM_RATE = 0.01;

/** Judges the newest run against the runs before it, by how much they vary among themselves. */
export function checkHistory(history: History, options: HistoryCheckOptions = {}): HistoryCheck {
  const newest = history.runs.length - 1;
  const run = history.runs[newest]!;
  const pin = options.baseline === undefined ? -1 : runNamed(history, options.baseline);
  const current = history.series.filter((series) => sharesJob(run, series) && !series.stopped);
  const measured = current.filter(({ gates }) => gates);
  const starved = starvedSeries(current, (series) => testSeries(series, pin).tests);
  const canTell = (series: Series): boolean =>
    !series.primary || !starved.some((each) => caseName(each) === caseName(series));
  const { tests, untested } = testSeries(measured.filter(canTell), pin);
  const others = current.filter((each) => !each.gates && each.kind === 'value' && isOwnMetric(each));
  const alsoWorse = testSeries(others, pin).tests.filter(({ regression }) => regression);

  const allNew = tests.length === 0 && untested.every(({ reason }) => reason !== 'accepted');
  const mustWait = allNew && !(options.allowNew && !lostKubernetes(history));
  const problems = [
    ...ageProblems(history, options.maxAgeMs),
    ...runProblems(history),
    ...starved.map(
      (series) =>
        `${seriesName(series)} cannot tell: its share of a CPU changed, and it seems to run for a set time. Give it \`metrics\`.`,
    ),
    ...(pin === newest ? [] : vanishedSeries(history)),
    ...untested.filter(({ reason }) => mustWait || reason === 'overdue').map(({ message }) => message),
    ...(measured.length === 0 ? ['The newest run measured no gating metric.'] : []),
  ];
  const passOrIncomplete = problems.length > 0 ? 'incomplete' : 'pass';
  const outcome = tests.some(({ regression }) => regression) ? 'regression' : passOrIncomplete;
  const baselineIndex = pin < 0 ? undefined : pin;
  return { run: run.label, baselineIndex, outcome, tests, untested, alsoWorse, problems };
}

function testSeries(measured: readonly Series[], pin: number): Pick<HistoryCheck, 'tests' | 'untested'> {
  const alpha = FALSE_ALARM_RATE / (2 * measured.length);
  const tests: BaselineTest[] = [];
  const untested: Untested[] = [];
  for (const series of measured) {
    const earlier = series.points.slice(0, -1).filter(({ setup }) => setup === series.points.at(-1)!.setup);
    const sincePin = earlier.filter(({ index }) => index >= pin);
    if (earlier.length < MIN_EARLIER_RUNS) untested.push(withoutBaseline(series, earlier.length));
    else if (sincePin.length === 0) untested.push(accepted(series, earlier, alpha));
    else tests.push(...baselineTests(series, earlier, sincePin, alpha));
  }
  return { tests, untested };
}

/** Only whether runs still come, for a watchdog that leaves the figures to the nightly job. */
export function checkAge(history: History, maxAgeMs: number): HistoryCheck {
  const problems = ageProblems(history, maxAgeMs);
  const outcome = problems.length > 0 ? 'incomplete' : 'pass';
  return { run: history.runs.at(-1)!.label, outcome, tests: [], untested: [], alsoWorse: [], problems };
}

/** A job that fell back to plain processes has only new series, and is no fresh start. */
function lostKubernetes({ runs, series }: History): boolean {
  const newest = runs.at(-1)!;
  return series.some((each) => each.job === newest.job && !each.noKubernetes && !sharesJob(newest, each));
}

function runNamed({ runs, skipped }: History, name: string): number {
  const wanted = name.replace(/\/+$/, '');
  const isIn = ({ directory }: { directory: string }): boolean => `/${wanted}`.endsWith(`/${directory}`);
  const index = [runs.findIndex(({ label }) => label === wanted), runs.findIndex(isIn)].find((at) => at >= 0);
  if (index !== undefined) return index;
  const problem = skipped.some(isIn) ? `The run "${name}" cannot be read.` : `No run is named "${name}".`;
  throw new NodebenchError('input', problem, {
    hint: `Give --baseline the label or folder of one: ${listOf(runs.map(({ label }) => label).reverse())}.`,
  });
}

function withoutBaseline(series: Series, earlier: number): Untested {
  const name = seriesName(series);
  const lastBreak = series.breaks.at(-1);
  const since = lastBreak ? `is incomparable with older runs (${lastBreak.reason}) and ` : '';
  const message = `${name} ${since}has ${plural(earlier, 'comparable earlier run')}; the gate needs ${MIN_EARLIER_RUNS}.`;
  const waited = runsWithoutBaseline(series.points);
  return waited > MOST_RUNS_WITHOUT_BASELINE
    ? { series: name, reason: 'overdue', message: `${message} It has gone untested for ${waited} runs.` }
    : { series: name, reason: 'new', message };
}

function runsWithoutBaseline(points: readonly Point[]): number {
  const seen = new Map<number, number>();
  let waited = 0;
  for (const { setup } of points) {
    const earlier = seen.get(setup) ?? 0;
    seen.set(setup, earlier + 1);
    waited = earlier < MIN_EARLIER_RUNS ? waited + 1 : 0;
  }
  return waited;
}

/** Says how much is being accepted, since --baseline accepts every series at once. */
function accepted(series: Series, earlier: readonly Point[], alpha: number): Untested {
  const [rolling, pinned] = baselineTests(series, earlier, earlier, alpha);
  const { series: name, change } = rolling!;
  const older = pinned!.regression && !rolling!.regression;
  const sinceFirst = older ? `, and ${formatChange(pinned!.change, RELATIVE)} against the first` : '';
  const message = `${name} is accepted at ${formatChange(change, RELATIVE)} against the runs before${sinceFirst}.`;
  return { series: name, reason: 'accepted', message, worse: rolling!.regression || pinned!.regression };
}
