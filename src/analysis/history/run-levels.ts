import { groupBy } from '../../base/group-by.js';
import type { MetricInfo, ResultSet, Run, Trial, WorkloadInfo } from '../../result/format.js';
import { medianOf } from '../../stats/shift.js';
import { trialsByCase, valuesOf } from '../case-trials.js';
import { criterionFor } from '../rules.js';
import { caseName } from '../wording.js';
import type { Series } from './history.js';

/** One run's point in one series. */
export interface Level extends Pick<Series, 'scenario' | 'variant' | 'metric' | 'kind'> {
  workload: WorkloadInfo;
  info: MetricInfo;
  value: number;
  /** Of the trial nearest to `value`. Only kept for gating metrics. */
  log?: string;
}

/** What history keeps of a result set, so that its trials need not stay in memory. */
export interface RunLevels {
  directory: string;
  run: Run;
  levels: Level[];
  unmeasured: string[];
}

export function levelsOf({ directory, run, trials }: ResultSet): RunLevels {
  const trialsOf = trialsByCase(trials);
  const levels: Level[] = [];
  const unmeasured: string[] = [];
  for (const workload of run.workloads) {
    for (const scenario of workload.scenarios) {
      const sides = run.variants.map(({ name }) => ({
        variant: name,
        ...trialsOf(name, workload.name, scenario),
      }));
      const [baseline] = sides;
      for (const [metric, info] of Object.entries(workload.metrics)) {
        const { gating } = criterionFor(run.gate ?? {}, workload, scenario, metric);
        for (const side of sides) {
          const { variant, all, valid } = side;
          const values = valuesOf(valid, metric);
          if (gating && values.length < Math.max(1, all.length / 2)) {
            unmeasured.push(`${caseName({ workload: workload.name, scenario })} ${variant} ${metric}`);
          }
          if (values.length === 0) continue;
          const median = medianOf(values);
          const log = gating ? logNearest(valid, metric, median) : undefined;
          levels.push({ workload, scenario, variant, metric, kind: 'value', info, value: median, log });
          if (!gating || !baseline || side === baseline) continue;
          const value = ratioOf(baseline.valid, valid, metric);
          if (value === undefined) continue;
          const ratio = {
            variant: `${variant}/${baseline.variant}`,
            info: { ...info, unit: 'ratio' },
            value,
          };
          levels.push({ workload, scenario, metric, kind: 'ratio', ...ratio });
        }
      }
    }
  }
  return { directory, run, levels, unmeasured };
}

function logNearest(trials: readonly Trial[], metric: string, value: number): string | undefined {
  const distance = ({ metrics }: Trial): number => Math.abs((metrics[metric] ?? Infinity) - value);
  return trials.reduce((best, trial) => (distance(trial) < distance(best) ? trial : best)).log;
}

/** The median of the rounds' ratios or, without rounds, the ratio of the medians. */
function ratioOf(
  baseline: readonly Trial[],
  candidate: readonly Trial[],
  metric: string,
): number | undefined {
  const baselineRounds = groupBy(baseline, ({ round }) => round);
  const ratios = [...groupBy(candidate, ({ round }) => round)].flatMap(([round, trials]) => {
    const [before, after] = [valuesOf(baselineRounds.get(round) ?? [], metric), valuesOf(trials, metric)];
    return before.length > 0 && after.length > 0 ? [[medianOf(before), medianOf(after)] as const] : [];
  });
  if (ratios.length === 0 || !ratios.flat().every((value) => value > 0)) return undefined;
  return medianOf(ratios.map(([before, after]) => after / before));
}
