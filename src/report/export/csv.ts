import { stringify, type Options } from 'csv-stringify/sync';
import { compareVariants } from '../../analysis/compare.js';
import { keyOf } from '../../analysis/grouping.js';
import { printable } from '../../base/printable.js';
import type { ResultSet, Run } from '../../result/format.js';
import { lacksKubernetes, NO_KUBERNETES } from '../../result/no-kubernetes.js';
import { statisticsOf, validTrials } from './statistics.js';

type Row = (string | number | boolean | null | undefined)[];

const TRIAL_COLUMNS = 'round,variant,scenario,workload,metric,value,better,primary';
const SUMMARY_COLUMNS =
  'workload,scenario,variant,metric,unit,better,primary,n,median,min,max,' +
  'baseline,scale,change,change_low,change_high,p,p_adjusted,verdict';
const OPTIONS: Options = {
  escape_formulas: true,
  // Spreadsheets in many locales split on semicolons, which would start a new cell inside an unquoted name.
  quoted_match: /[;\t]/,
  cast: { boolean: String, string: printable },
};

/** A row per valid trial and metric. `import` reads it back. */
export function renderTrialsCsv(set: ResultSet): string {
  const blocks = validTrials(set).map(({ variant, workload, scenario, trials }) => {
    // Only the numbers differ between trials, so the text around them is quoted once.
    const columns = Object.entries(workload.metrics).map(([metric, { better }]) => ({
      metric,
      names: stringify([[variant, scenario, workload.name, metric]], { ...OPTIONS, eof: false }),
      ending: lines(set.run, [[better, metric === workload.primary]]),
    }));
    const rows = trials.map(({ round = '', metrics }) =>
      columns
        .filter(({ metric }) => Object.hasOwn(metrics, metric))
        .map(({ metric, names, ending }) => `${round},${names},${metrics[metric]},${ending}`)
        .join(''),
    );
    return rows.join('');
  });
  return header(set.run, TRIAL_COLUMNS) + blocks.join('');
}

/** A row per variant and metric, with its comparison against the baseline. */
export function renderSummaryCsv(set: ResultSet): string {
  const comparisons = new Map(
    compareVariants(set).comparisons.map((each) => [
      keyOf(each.workload, each.scenario, each.candidate, each.metric),
      each,
    ]),
  );
  const rows = statisticsOf(set).map((row): Row => {
    const { workload, scenario, variant, metric, unit, better, primary, n, median, min, max } = row;
    const { baseline, scale, change, interval, p, pAdjusted, verdict } =
      comparisons.get(keyOf(workload, scenario, variant, metric)) ?? {};
    const measured = [workload, scenario, variant, metric, unit, better, primary, n, median, min, max];
    return [...measured, baseline, scale, change, interval?.[0], interval?.[1], p, pAdjusted, verdict];
  });
  return header(set.run, SUMMARY_COLUMNS) + lines(set.run, rows);
}

function header(run: Run, columns: string): string {
  return lacksKubernetes(run) ? `${columns},note\n` : `${columns}\n`;
}

function lines(run: Run, rows: Row[]): string {
  const noted = lacksKubernetes(run) ? rows.map((row) => [...row, NO_KUBERNETES]) : rows;
  return stringify(noted, OPTIONS);
}
