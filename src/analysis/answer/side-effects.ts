import { groupBy } from '../../base/group-by.js';
import { isOwnMetric } from '../../result/standard-metrics.js';
import { mostNotableFirst } from '../clear-changes.js';
import type { Comparison, Evidence } from '../compare.js';
import { distinct } from '../grouping.js';
import { caseName, formatChange, formatValue, listOf } from '../wording.js';

const MOST_SIZED = 3;
const MOST_NAMED = 20;
const MOST_MISMATCH = 0.2;
// No cost or gain of the variant: a load that is served faster, for one, is busier.
const OF_THE_MEASURING = ['load_cpu_ratio', 'outside_cpu_s', 'probe_cpu_s'];

/** Each metric that does not gate and clearly moved this way, with its largest change, but those `explained` already. */
export function sideEffects(
  evidence: Evidence,
  direction: 'better' | 'worse',
  { explained = [], brief = false }: { explained?: readonly string[]; brief?: boolean } = {},
): string {
  const moved = movedMetrics(evidence, direction).filter(({ metric }) => !explained.includes(metric));
  const byMetric = groupBy(moved, ({ metric }) => metric);
  const hasOneCase = distinct(evidence.summaries.map(caseName)).length === 1;
  const hasVerdict = evidence.comparisons.some(({ gating, clearChange }) => gating && clearChange);
  // A gain beside a verdict changes no decision, so its name is enough.
  const isAside = direction === 'better' && hasVerdict;
  const items = [...byMetric].map(([metric, rows], index) => {
    if (index >= MOST_SIZED || isAside) return metric;
    const [row] = rows;
    const size = formatChange(row.change, row);
    const under = evidence.pairs.length > 1 ? ` under ${row.candidate}` : '';
    if (rows.length > 1) return `${metric} up to ${size}${under}`;
    return `${metric} ${size}${mediansClause(row)}${hasOneCase ? '' : ` in ${caseName(row)}`}${under}`;
  });
  return items.length > 0 ? `${listOf(items, ', ', isAside && brief ? MOST_SIZED : MOST_NAMED)}.` : '';
}

/** Empty where the medians would contradict the change, which is taken within rounds. */
function mediansClause({ baselineMedian, candidateMedian, change, scale, unit }: Comparison): string {
  const [from, to] = [baselineMedian!, candidateMedian!];
  const apparent = scale === 'relative' ? to / from - 1 : to - from;
  if (Math.abs(apparent - change!) > MOST_MISMATCH * Math.abs(change!)) return '';
  return ` (${formatValue(from, unit)} → ${formatValue(to, unit)})`;
}

/** The workloads' own metrics that got worse where no verdict says so, as when only allocations rise. */
export function unguardedLosses(evidence: Evidence): string[] {
  const known = new Set(
    evidence.comparisons.filter((row) => row.gating && row.verdict === 'worse').map(contrastKey),
  );
  const losses = movedMetrics(evidence, 'worse').filter(
    (row) => isOwnMetric(row) && !known.has(contrastKey(row)),
  );
  return evidence.sweeps.length > 0 ? [] : distinct(losses.map(({ metric }) => metric));
}

/** The workloads' own first, then the harness's. */
function movedMetrics({ comparisons }: Evidence, direction: 'better' | 'worse'): Comparison[] {
  const starved = new Set(comparisons.filter(({ withheld }) => withheld).map(contrastKey));
  // The CPU time that a starved program lost is no saving, and its run time says nothing.
  const misleads = (row: Comparison): boolean =>
    OF_THE_MEASURING.includes(row.metric) ||
    (/^(cpu|wall)_s$/.test(row.metric) && starved.has(contrastKey(row)));
  const moved = comparisons.filter((row) => !row.gating && row.clearChange === direction && !misleads(row));
  return mostNotableFirst(moved).sort((a, b) => Number(isOwnMetric(b)) - Number(isOwnMetric(a)));
}

function contrastKey(row: Comparison): string {
  return `${row.candidate} ${caseName(row)}`;
}
