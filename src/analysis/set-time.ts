import type { Warning } from '../base/warning.js';
import type { Comparison } from './comparison.js';
import type { Explanation } from './explanation.js';
import { distinct } from './grouping.js';
import { caseName, listOf } from './wording.js';

// A program that stops by the clock takes the same time however little it gets done.

const START_AND_END_S = 0.15;
const LEAST_LOST_SHARE = 0.1;

export function setTimeNotice(explanations: readonly Explanation[]): Warning[] {
  const shown = explanations.filter(lostCpuButNoTime);
  const suspects = explanations.filter((each) => !shown.includes(each) && takesWholeSeconds(each));
  const notice = (cases: readonly Explanation[], sign: string): Warning[] => {
    const names = listOf(distinct(cases.map(caseName)));
    const message = `Only the run time of ${names} is compared, and ${sign}. If it runs for a set time, that says nothing: give it \`metrics\`.`;
    return cases.length > 0 ? [{ code: 'set-time', message }] : [];
  };
  return [
    ...notice(shown, 'one variant took no longer though it was kept from its CPU'),
    ...notice(suspects, 'it is a whole number of seconds'),
  ];
}

/** The run times that evidently say nothing. */
export function setRunTimes(explanations: readonly Explanation[]): Comparison[] {
  return explanations.filter(lostCpuButNoTime).map((each) => unchangedRunTime(each)!);
}

/** Work of a set size takes longer when it is throttled or has to wait, and uses no less CPU for that. */
function lostCpuButNoTime(explanation: Explanation): boolean {
  const runTime = unchangedRunTime(explanation);
  if (!runTime) return false;
  const growth = (name: string): number => {
    const factor = explanation.factors.find(({ metric }) => metric === name);
    return factor?.clearChange
      ? (factor.candidateMedian! - factor.baselineMedian!) / runTime.baselineMedian!
      : 0;
  };
  const cpu = growth('cpu_s');
  const stalls = ['throttled_s', 'runqueue_wait_s'].map((name) => -Math.sign(cpu) * growth(name));
  return Math.min(Math.abs(cpu), Math.max(...stalls)) >= LEAST_LOST_SHARE;
}

function takesWholeSeconds(explanation: Explanation): boolean {
  const runTime = unchangedRunTime(explanation);
  const medians = runTime ? [runTime.baselineMedian!, runTime.candidateMedian!] : [0];
  return medians.every((median) => median >= 1 && median % 1 < START_AND_END_S);
}

function unchangedRunTime({ factors }: Explanation): Comparison | undefined {
  return factors.find(({ metric, primary, clearChange }) => metric === 'wall_s' && primary && !clearChange);
}
