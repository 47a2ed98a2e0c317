import type { Evidence } from '../compare.js';
import { confounderOf } from '../findings.js';
import { distinct } from '../grouping.js';
import { caseName, listOf } from '../wording.js';

// The notices that can make a verdict wrong. Each stands in full beside the numbers.
const DOUBTS = new Map([
  ['incomplete', 'the run is incomplete'],
  ['unpaired', 'the trials are not paired'],
  ['forced', 'the runs are incomparable'],
  ['disturbed', 'other processes disturbed it'],
  ['load-bottleneck', 'the load generator was the bottleneck'],
  ['load-shares-cpus', 'the load shared CPUs with the server'],
  ['pattern-matches-many', 'a pattern matched more than once'],
  ['pattern-cuts-number', 'a pattern may have cut a number short'],
  ['variants-alike', 'two variants ran on the same settings'],
  ['direction-assumed', 'it was assumed that a metric is better low'],
  ['unchecked-replies', 'errors may have counted as work done'],
  ['variable-as-text', 'a variable was not filled in'],
  ['set-time', 'a program may run for a set time, however fast it is'],
  ['not-proved', 'a setting was not proved to act'],
]);

/** Empty when nothing casts doubt on the verdicts. */
export function careSentence(evidence: Evidence): string {
  const doubts = doubtsOf(evidence);
  return doubts.length > 0 ? `Take care: ${doubts.join('; ')}.` : '';
}

function doubtsOf({ notices, comparisons, findings }: Evidence): string[] {
  const confounded = comparisons.filter((row) => row.primary && confounderOf(row, findings));
  return [
    ...distinct(notices.flatMap(({ code }) => DOUBTS.get(code) ?? [])),
    ...(confounded.length > 0
      ? [`the thread count differs in ${listOf(distinct(confounded.map(caseName)))}`]
      : []),
  ];
}
