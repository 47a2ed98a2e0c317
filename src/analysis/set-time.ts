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

export interface Move {
  before: number;
  after: number;
  isSignificant: boolean;
}

/** Work of a set size takes longer when it is throttled or has to wait, and uses no less CPU for that. */
export function lostCpuButNoTime(primary: string, moveOf: (metric: string) => Move | undefined): boolean {
  const leastLost = LEAST_LOST_SHARE.get(primary);
  const runTime = leastLost && moveOf('wall_s');
  if (!runTime) return false;
  const growth = ({ before, after }: Move): number => (after - before) / runTime.before;
  const [cpu = 0, ...stalls] = ['cpu_s', 'throttled_s', 'runqueue_wait_s']
    .map(moveOf)
    .map((move) => (move?.isSignificant ? growth(move) : 0));
  const lost = Math.min(Math.abs(cpu), Math.max(...stalls.map((stall) => -Math.sign(cpu) * stall)));
  // A throttled program notices late that its time is up, so its run time may change a little.
  return lost >= leastLost && Math.abs(growth(runTime)) <= lost / 2;
}

export function withholdVerdictIfStarved(
  primary: Comparison,
  byMetric: ReadonlyMap<string, Comparison>,
): void {
  const moveOf = (metric: string): Move | undefined => {
    const row = byMetric.get(metric);
    return row && { before: row.baselineMedian!, after: row.candidateMedian!, isSignificant: row.p! < ALPHA };
  };
  if (!lostCpuButNoTime(primary.metric, moveOf)) return;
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
        `Kept from its CPU, ${names} took hardly longer, so its times do not tell how much it got done. Give it \`metrics\`.`,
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
