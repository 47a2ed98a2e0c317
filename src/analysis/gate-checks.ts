import { groupBy } from '../base/group-by.js';
import type { Run } from '../result/format.js';
import type { Analysis, Comparison } from './compare.js';
import { plannedRounds } from '../result/rounds.js';
import { resolutionSentence } from './rounds-advice.js';
import { ruleApplies, type RuleScope } from './rules.js';
import { isEnough, metricOf, type Summary } from './summary.js';
import {
  caseName,
  formatAmount,
  formatChange,
  formatInterval,
  formatP,
  formatThreshold,
  formatValue,
  plural,
} from './wording.js';

export interface Check {
  kind: 'placement' | 'run' | 'trials' | 'comparison' | 'limit';
  /** The same in every run of a job, so that a dashboard can follow it. */
  name: string;
  /** `ungated`: nothing is wrong with the data, but the gate was not able, or not asked, to judge it. */
  status: 'pass' | 'regression' | 'inconclusive' | 'incomplete' | 'ungated';
  message: string;
  owners: string[];
  /** Figures for a dashboard to plot. */
  values: Record<string, number>;
}

type Judgement = Pick<Check, 'status' | 'message'>;

export function findingChecks({ findings }: Analysis): Check[] {
  return findings
    .filter(({ regression }) => regression)
    .flatMap(({ cases, candidate, message, owners }) =>
      cases.map((each): Check => {
        const name = `${caseName(each)} placement: ${candidate}`;
        return { kind: 'placement', name, status: 'regression', message, owners, values: {} };
      }),
    );
}

export function runChecks({ status, reason, variants, workloads, gate = {} }: Run): Check[] {
  const check = (name: string, judgement: Judgement): Check => ({
    kind: 'run',
    name,
    ...judgement,
    owners: [],
    values: {},
  });
  const checks = [
    check(
      'run',
      status === 'complete'
        ? { status: 'pass', message: 'The run is complete.' }
        : { status: 'incomplete', message: `The run did not finish${reason ? `: ${reason}` : '.'}` },
    ),
  ];
  if (variants.length === 0 || workloads.every(({ scenarios }) => scenarios.length === 0)) {
    checks.push(check('gate', { status: 'incomplete', message: 'The run lists nothing to measure.' }));
  } else if (variants.length === 1 && !gate.limits?.length) {
    checks.push(
      check('gate', { status: 'ungated', message: 'One variant and no gate.limits leave nothing to check.' }),
    );
  }
  for (const rule of [...(gate.metrics ?? []), ...(gate.limits ?? [])]) {
    if (workloads.some((each) => each.scenarios.some((scenario) => ruleApplies(rule, each, scenario))))
      continue;
    const message = 'No workload and scenario of this run has that metric. Correct the rule in the job.';
    checks.push(check(`gate rule ${scopeName(rule)}`, { status: 'incomplete', message }));
  }
  return checks;
}

function scopeName({ workload = '*', scenario = '*', metric }: RuleScope): string {
  return `${caseName({ workload, scenario })} ${metric}`;
}

export function trialChecks(run: Run, { summaries }: Analysis): Check[] {
  return summaries.map((summary) => {
    const { trials, problems, variant, metrics } = summary;
    const planned = Math.max(plannedRounds(run, summary), trials.total);
    const unrun = planned > trials.total ? ` (${planned - trials.total} did not run)` : '';
    const counted = planned > 0 ? `${trials.ok} of ${plural(planned, 'trial')} valid${unrun}` : 'No trials';
    return {
      kind: 'trials',
      name: `${caseName(summary)} trials: ${variant}`,
      status: isEnough(trials.ok, planned) ? 'pass' : 'incomplete',
      message: problems[0] ? `${counted}: ${problems[0].reason}` : `${counted}.`,
      owners: [],
      values: Object.fromEntries(metrics.map(({ metric, median }) => [metric, median])),
    };
  });
}

export function comparisonChecks({ comparisons }: Analysis, allowUnpaired: boolean): Check[] {
  const gating = comparisons.filter((comparison) => comparison.gating);
  return gating.map((comparison) => ({
    kind: 'comparison',
    name: `${scopeName(comparison)}: ${comparison.candidate} against ${comparison.baseline}`,
    ...judgeComparison(comparison, allowUnpaired),
    owners: comparison.owners,
    values: plottedValues(comparison),
  }));
}

function judgeComparison(comparison: Comparison, allowUnpaired: boolean): Judgement {
  const { n, paired, verdict, change, interval, pAdjusted, threshold, minimumRounds } = comparison;
  if (n === 0)
    return { status: 'incomplete', message: `No valid ${paired ? 'pairs' : 'trials'} to compare.` };
  if (!paired && !allowUnpaired) {
    const message = 'The trials are not paired by round. Pass --allow-unpaired to gate on them all the same.';
    return { status: 'ungated', message };
  }
  if (comparison.withheld) {
    const message = 'It seems to run for a set time, so this cannot show a regression. Give it `metrics`.';
    return { status: 'ungated', message };
  }
  if (!comparison.enoughData && verdict !== 'worse') {
    const have = paired ? plural(n, 'valid pair') : `${plural(n, 'trial')} a side`;
    return {
      status: 'incomplete',
      message: `${have} could not have shown a regression; that takes ${minimumRounds}.`,
    };
  }
  const measured = `${formatChange(change, comparison)} (${formatInterval(interval, comparison)})`;
  if (verdict === 'worse') {
    const message = `Worse: ${measured}, beyond the threshold of ${formatThreshold(threshold, comparison)}; adjusted p ${formatP(pAdjusted)}.`;
    return { status: 'regression', message };
  }
  const hidden = hiddenRegression(comparison);
  const bound =
    hidden > 0
      ? `A regression of up to ${formatAmount(hidden, comparison)} could be hiding.`
      : 'The interval leaves no room for a regression.';
  if (verdict !== 'inconclusive') {
    return { status: 'pass', message: `${verdict === 'same' ? 'Same' : 'Better'}: ${measured}. ${bound}` };
  }
  // Only the size of a gain is then open, which a gate does not ask.
  const advice = hidden > threshold ? resolutionSentence(comparison) : 'That is within the threshold.';
  const message = `Inconclusive: ${measured}. ${bound} ${hidden > 0 ? advice : ''}`.trimEnd();
  return { status: 'inconclusive', message };
}

/** The bad end of the interval: the largest regression that the data leaves open. */
export function hiddenRegression({ interval, better }: Comparison): number {
  if (!interval) return Infinity;
  return Math.max(0, better === 'lower' ? interval[1] : -interval[0]);
}

function plottedValues({ scale, change, interval, pAdjusted, n, ...sides }: Comparison): Check['values'] {
  const [suffix, factor] = scale === 'relative' ? ['_percent', 100] : ['', 1];
  const figures: [string, number | null][] = [
    [`change${suffix}`, change && change * factor],
    [`interval_low${suffix}`, interval && interval[0] * factor],
    [`interval_high${suffix}`, interval && interval[1] * factor],
    ['baseline_median', sides.baselineMedian],
    ['candidate_median', sides.candidateMedian],
    ['p_adjusted', pAdjusted],
    ['n', n],
  ];
  return Object.fromEntries(figures.filter((figure): figure is [string, number] => figure[1] !== null));
}

/** A limit holds each variant's median, the baseline's too, to a fixed range. */
export function limitChecks(run: Run, { summaries }: Analysis): Check[] {
  const { gate, workloads } = run;
  const byWorkload = groupBy(summaries, ({ workload }) => workload);
  return (gate?.limits ?? []).flatMap((limit) =>
    workloads.flatMap((workload) =>
      (byWorkload.get(workload.name) ?? [])
        .filter(({ scenario }) => ruleApplies(limit, workload, scenario))
        .map((summary): Check => {
          const range = [
            limit.min === undefined ? [] : `min ${limit.min}`,
            limit.max === undefined ? [] : `max ${limit.max}`,
          ];
          const name = `${caseName(summary)} ${limit.metric} ${range.flat().join(' ')}: ${summary.variant}`;
          const measured = metricOf(summary, limit.metric);
          const values: Check['values'] = measured ? { median: measured.median } : {};
          return {
            kind: 'limit',
            name,
            ...judgeLimit(limit, summary, plannedRounds(run, summary)),
            owners: workload.owners ?? [],
            values,
          };
        }),
    ),
  );
}

function judgeLimit(
  limit: RuleScope & { min?: number; max?: number },
  summary: Summary,
  rounds: number,
): Judgement {
  const { metric, min = -Infinity, max = Infinity } = limit;
  const measured = metricOf(summary, metric);
  if (!measured || !isEnough(measured.n, Math.max(rounds, summary.trials.total))) {
    const reason = summary.missing.find((each) => each.metric === metric)?.reason;
    const message = `It was measured in ${plural(measured?.n ?? 0, 'valid trial')}, too few to judge${reason ? `: ${reason}` : '.'}`;
    return { status: 'incomplete', message };
  }
  const { median, unit, lowerBound } = measured;
  const stated = `The median, ${formatValue(median, unit)},`;
  if (median > max)
    return { status: 'regression', message: `${stated} is above the limit of ${formatValue(max, unit)}.` };
  if (lowerBound && (median < min || max < Infinity)) {
    return { status: 'inconclusive', message: `${stated} is only a lower bound.` };
  }
  if (median < min)
    return { status: 'regression', message: `${stated} is below the limit of ${formatValue(min, unit)}.` };
  return { status: 'pass', message: `${stated} is within the limit.` };
}
