import { groupBy } from '../../base/group-by.js';
import { ALPHA } from '../../stats/ranks.js';
import { sizeOfChange } from '../clear-changes.js';
import type { Comparison, Evidence } from '../compare.js';
import { distinct } from '../grouping.js';
import { hasTooFewRounds, lacksOnlyMinimum } from '../rounds-advice.js';
import {
  caseName,
  cutShort,
  formatAmount,
  formatChange,
  formatInterval,
  formatThreshold,
  listOf,
} from '../wording.js';

const MOST_SIZED = 2;
const MOST_NAMED = 3;
const LONGEST_REASON = 80;

/** Clear changes get a sentence each, and the rest one for each verdict. `rows` has the most notable first. */
export function verdictSentences(rows: readonly Comparison[], evidence: Evidence): string[] {
  const subject = subjectNamer(evidence);
  const nameOf = (row: Comparison): string =>
    subject(row) +
    (rows.every(({ primary }) => primary) ? '' : ` ${row.metric}`) +
    (evidence.pairs.length > 1 ? ` (${row.candidate})` : '');
  const sized = rows.filter(({ clearChange }) => clearChange).slice(0, MOST_SIZED);
  const rest = [...groupBy(rows.slice(sized.length), verdictName)].map(([verdict, alike], index) => {
    const [first] = alike;
    const names = listOf(alike.map(nameOf), ', ', MOST_NAMED);
    const isOpening = sized.length + index === 0 && evidence.pairs.length === 1;
    const between = isOpening ? ` between ${first.baseline} and ${first.candidate}` : '';
    if (verdict === 'no data')
      return `No valid trials to compare for ${names}.${lossSentence(first, evidence)}`;
    if (verdict === 'cannot tell')
      return `Cannot tell how ${names} fared: it got less CPU in one variant, and nothing measures its work.`;
    if (verdict === 'same') {
      const thresholds = distinct(alike.map((row) => formatThreshold(row.threshold, row)));
      return `No change beyond ${thresholds.length > 1 ? 'the thresholds' : thresholds[0]}${between} in ${names}.`;
    }
    if (verdict !== 'inconclusive')
      return `${sized.some((row) => row.verdict === verdict) ? 'Also' : 'But'} ${verdict}: ${names}.`;
    if (alike.every(hasTooFewRounds))
      return `Too few ${first.paired ? 'rounds' : 'trials'} for a verdict${between} in ${names}.${largestSentence(alike, nameOf)}`;
    const each =
      alike.length > MOST_SIZED ? names : alike.map((row) => nameOf(row) + intervalClause(row)).join(' or ');
    const seemsClear = alike.length <= MOST_SIZED && alike.some(isLostToCorrection);
    return `No clear change${between} in ${each}${seemsClear ? ', given how many are compared' : ''}.`;
  });
  const changes = sized.map((row, index) => {
    const first = sized[0]!;
    if (index === 0 || row.candidate !== first.candidate) return changeSentence(row, subject(row));
    const agrees = row.verdict === first.verdict;
    // One case must not be called both better and worse.
    if (caseName(row) === caseName(first))
      return agrees ? `Also, ${sizeClause(row)}.` : `But ${sizeClause(row)}, which is ${row.verdict}.`;
    return agrees && row.workload !== first.workload
      ? `So is ${subject(row)}: ${sizeClause(row)}.`
      : changeSentence(row, subject(row));
  });
  return [...changes, ...rest];
}

/** Why a side has no valid trial, without the advice that follows the reason. */
function lossSentence(row: Comparison, { summaries }: Evidence): string {
  const lost = summaries.find(
    (each) =>
      caseName(each) === caseName(row) &&
      [row.baseline, row.candidate].includes(each.variant) &&
      each.trials.ok === 0,
  );
  const reason = lost?.problems[0]?.reason.split('; ')[0];
  return reason ? ` Under ${lost!.variant}: ${cutShort(reason, LONGEST_REASON).replace(/\.$/, '')}.` : '';
}

/** So that a huge change is not lost among the names. */
function largestSentence(rows: readonly Comparison[], nameOf: (row: Comparison) => string): string {
  const [largest] = rows
    .filter((row) => row.scale === 'relative' && lacksOnlyMinimum(row))
    .sort((a, b) => sizeOfChange(b) - sizeOfChange(a));
  return largest
    ? ` The largest so far is ${formatChange(largest.change, largest)}, in ${nameOf(largest)}.`
    : '';
}

/** Intervals are not corrected for their number, so such a one leaves out zero beside an open verdict. */
function isLostToCorrection({ p, pAdjusted }: Comparison): boolean {
  return p !== null && p < ALPHA && pAdjusted! >= ALPHA;
}

/** Names the workload, with its scenario where the run has several. */
export function subjectNamer({ summaries }: Evidence): (row: Comparison) => string {
  return distinct(summaries.map(({ scenario }) => scenario)).length > 1
    ? caseName
    : ({ workload }) => workload;
}

/** Such as `npb-cg is better under static than under none: it takes 7.9% less time (95% interval …).` */
export function changeSentence(row: Comparison, subject: string): string {
  return `${subject} is ${row.verdict} under ${row.candidate} than under ${row.baseline}: ${sizeClause(row)}.`;
}

function sizeClause(row: Comparison): string {
  const [amount, fell] = [formatAmount(row.change!, row), row.change! < 0];
  // Only the primary goes unnamed, or two figures would both be "the time".
  const size =
    row.primary && /^(time|wall)_s$/.test(row.metric)
      ? `it takes ${amount} ${fell ? 'less' : 'more'} time`
      : `${row.metric} is ${amount} ${fell ? 'lower' : 'higher'}`;
  return size + intervalClause(row);
}

export function intervalClause(row: Pick<Comparison, 'interval' | 'scale' | 'unit'>): string {
  return row.interval ? ` (95% interval ${formatInterval(row.interval, row)})` : '';
}

export function verdictName({ n, withheld, verdict }: Comparison): string {
  return n === 0 ? 'no data' : withheld ? 'cannot tell' : verdict;
}

/** Its case, and as much more as tells it from the other gating comparisons. */
export function comparisonName(row: Comparison, { pairs }: Evidence): string {
  return (
    caseName(row) + (row.primary ? '' : ` ${row.metric}`) + (pairs.length > 1 ? ` (${row.candidate})` : '')
  );
}
