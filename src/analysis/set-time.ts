import type { Warning } from '../base/warning.js';
import { ALPHA } from '../stats/ranks.js';
import type { Comparison } from './comparison.js';
import { distinct } from './grouping.js';
import { caseName, listOf } from './wording.js';

// A program that stops by the clock takes the same time however little it gets done, and less CPU the more it starves.

const START_AND_END_S = 0.15;
// By primary metric, as shares of the run time. Noise can hide a small change in run time, so that needs more.
const LEAST_LOST_SHARE = new Map([
  ['wall_s', 0.1],
  ['cpu_s', 0.02],
]);

/** Work of a set size takes longer when it is throttled or has to wait, and uses no less CPU for that. */
export function withholdVerdictIfStarved(
  primary: Comparison,
  byMetric: ReadonlyMap<string, Comparison>,
): void {
  const runTime = byMetric.get('wall_s');
  const leastLost = LEAST_LOST_SHARE.get(primary.metric);
  if (!runTime || runTime.clearChange || !leastLost) return;
  const growth = (row: Comparison): number =>
    (row.candidateMedian! - row.baselineMedian!) / runTime.baselineMedian!;
  const [cpu = 0, ...stalls] = ['cpu_s', 'throttled_s', 'runqueue_wait_s']
    .map((metric) => byMetric.get(metric))
    .map((row) => (row && row.p! < ALPHA ? growth(row) : 0));
  const lost = Math.min(Math.abs(cpu), Math.max(...stalls.map((stall) => -Math.sign(cpu) * stall)));
  if (lost < leastLost || Math.abs(growth(runTime)) > lost / 2) return;
  primary.withheld = true;
  primary.verdict = 'inconclusive';
  primary.clearChange = primary.roundsNeeded = primary.resolvable = null;
}

export function setTimeNotice(comparisons: readonly Comparison[]): Warning[] {
  const notice = (rows: readonly Comparison[], describe: (names: string) => string): Warning[] =>
    rows.length > 0 ? [{ code: 'set-time', message: describe(listOf(distinct(rows.map(caseName)))) }] : [];
  return [
    ...notice(
      comparisons.filter(({ withheld }) => withheld),
      (names) =>
        `Kept from its CPU, ${names} took no longer, so its times do not tell how much it got done. Give it \`metrics\`.`,
    ),
    ...notice(
      comparisons.filter(takesWholeSeconds),
      (names) =>
        `Only the run time of ${names} is compared, and it is a whole number of seconds. If it runs for a set time, that says nothing: give it \`metrics\`.`,
    ),
  ];
}

function takesWholeSeconds({ primary, metric, clearChange, withheld, ...row }: Comparison): boolean {
  const isWhole = (median: number | null): boolean => median! >= 1 && median! % 1 < START_AND_END_S;
  return (
    primary &&
    metric === 'wall_s' &&
    !clearChange &&
    !withheld &&
    [row.baselineMedian, row.candidateMedian].every(isWhole)
  );
}
