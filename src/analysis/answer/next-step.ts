import { MAX_ROUNDS } from '../../stats/rounds.js';
import type { Comparison, Evidence } from '../compare.js';
import { hasTooFewRounds, minimumSentence, resolutionSentence, timeOf } from '../rounds-advice.js';
import type { Sweep } from '../sweep.js';
import { formatAmount } from '../wording.js';
import { unguardedLosses } from './side-effects.js';
import { labelsOf, sweepName } from './sweep-sentences.js';

/** The one thing most worth doing. `told` has the most notable first. */
export function nextStep(told: readonly Comparison[], evidence: Evidence): string {
  const { runs, pairs, findings, notices, sweeps } = evidence;
  const noticed = (code: string): boolean => notices.some((notice) => notice.code === code);
  if (runs.length === 1 && runs[0]!.status === 'incomplete' && runs[0]!.provider !== 'import')
    return 'Finish the run: repeat its command with --resume.';
  const isLost = (each: { n: number }): boolean => each.n === 0;
  if (
    runs.some(({ trials }) => trials.ok === 0) ||
    findings.some(({ regression }) => regression) ||
    told.some(isLost)
  )
    return 'Remove the cause of the missing trials or metrics, which the report gives, and run again.';
  if (pairs.length === 0) return 'Add a second variant to the job, or compare this run with another.';
  if (noticed('unchecked-replies')) return "Look for errors in the load's log, and give it a `check`.";
  if (noticed('load-bottleneck'))
    return 'Give the load more CPUs or threads, or ask less of it, and run again.';
  if (noticed('set-time')) return 'If it runs for a set time, give the workload `metrics`, and run again.';
  if (noticed('disturbed')) return 'Stop the other processes on this machine, and run again.';
  if (told[0]?.verdict === 'worse') {
    return noticed('unpaired')
      ? 'Confirm it with both as variants of one job, which cancels drift.'
      : 'Look into it before you adopt the change: the report has each trial and its log.';
  }
  const [loss] = unguardedLosses(evidence);
  if (loss) return `To gate on ${loss}, add --metric ${loss}.`;
  const short = sweeps.find(({ points, minimumRounds }) => points.every(({ n }) => n < minimumRounds));
  if (short)
    return `Telling ${short.points.length} values apart takes at least ${short.minimumRounds} valid rounds: raise --rounds.`;
  const tie = sweeps.find(({ points }) =>
    points.some(({ standing, interval }) => standing === 'inconclusive' && interval),
  );
  if (tie)
    return (sweeps.length > 1 ? `For ${sweepName(tie)}, ` : '') + tieAdvice(tie, evidence.comparisons[0]!);
  const hasCost = evidence.comparisons.some(({ gating, clearChange }) => !gating && clearChange === 'worse');
  const settled = hasCost
    ? 'Weigh what else got worse; --metric NAME gates on it.'
    : 'Nothing: every verdict is settled.';
  return openQuestion(told) || settled;
}

function tieAdvice(sweep: Sweep, pace: Comparison): string {
  const tied = sweep.points.filter(({ standing, interval }) => standing === 'inconclusive' && interval);
  const gap = Math.max(
    ...tied.map(({ interval }) => (sweep.better === 'lower' ? interval![1] : -interval![0])),
  );
  // An interval narrows with the square root of the rounds.
  const rounds = 4 * tied[0]!.n;
  const more =
    rounds <= MAX_ROUNDS
      ? `; if that matters, ${rounds} rounds${timeOf(rounds, pace)} would halve the doubt`
      : '';
  return `${labelsOf(tied)} may be up to ${formatAmount(gap, sweep)} behind the best${more}.`;
}

/** Of the comparison that takes the most rounds, since those settle the others too. */
function openQuestion(told: readonly Comparison[]): string {
  const open = told.filter(({ verdict }) => verdict === 'inconclusive');
  const [hardest] = open.toSorted((a, b) => (b.roundsNeeded ?? 0) - (a.roundsNeeded ?? 0));
  if (!hardest) return '';
  if (hasTooFewRounds(hardest)) return minimumSentence(hardest);
  const name = !told.every(({ primary }) => primary)
    ? hardest.metric
    : open.length < told.length && hardest.workload;
  const subject = name ? `For ${name}, to` : 'To';
  return (
    resolutionSentence(hardest).replace(/^To\b/, () => subject) ||
    `Against a threshold of 0, ${hardest.metric} cannot be called the same: raise it.`
  );
}
