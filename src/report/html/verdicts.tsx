import type { VNode } from 'preact';
import type { Analysis, Comparison, Contrast } from '../../analysis/compare.js';
import { hasChanged } from '../../analysis/comparison.js';
import { confounderOf } from '../../analysis/findings.js';
import { keyOf } from '../../analysis/grouping.js';
import { minimumSentence, resolutionSentence } from '../../analysis/rounds-advice.js';
import {
  caseName,
  formatAmount,
  formatChange,
  formatInterval,
  formatThreshold,
  formatValue,
  listOf,
  plural,
} from '../../analysis/wording.js';
import { groupBy } from '../../base/group-by.js';
import { lacksKubernetes } from '../../result/no-kubernetes.js';
import { ALPHA } from '../../stats/ranks.js';
import { plain } from '../blocks.js';
import { ownerSentence } from '../comparison-blocks.js';
import { comparisonName, VERDICT_TONES, verdictName } from '../verdict-blocks.js';
import { notability } from './charts/cases.js';

const MOST_SENTENCES = 12;

/** The verdicts in words, the worst first. Clear changes get a sentence each, and the rest a line together. */
export function Verdicts({ analysis }: { analysis: Analysis }): VNode {
  const gating = analysis.comparisons.filter((comparison) => comparison.gating);
  const sorted = gating.toSorted((a, b) => notability(b) - notability(a));
  const clear = sorted.filter(hasChanged);
  const told = sorted.length <= MOST_SENTENCES / 2 ? sorted : clear.slice(0, MOST_SENTENCES);
  const rest = groupBy(sorted.slice(told.length), verdictName);
  return (
    <>
      <p class="headline">{plain(headline(analysis, sorted))}</p>
      <VerdictLines analysis={analysis} rows={told} named />
      <dl class="verdicts">
        {[...rest].map(([name, rows]) => (
          <>
            <dt class={VERDICT_TONES[rows[0].verdict]}>{name}</dt>
            <dd>{plain(listOf(rows.map((row) => comparisonName(row, analysis))))}.</dd>
          </>
        ))}
      </dl>
    </>
  );
}

interface LinesProps {
  analysis: Analysis;
  rows: readonly Comparison[];
  /** Each line starts with its case. */
  named?: boolean;
}

/** Each verdict as a sentence, and below it the interval and what moved with it. */
export function VerdictLines({ analysis, rows, named }: LinesProps): VNode {
  const evidence = (row: Comparison): string => {
    const explanation = row.primary
      ? analysis.explanations.find((each) => contrastKey(each) === contrastKey(row))
      : undefined;
    const interval = row.interval && `95% interval ${formatInterval(row.interval, row)}.`;
    const parts = [
      interval,
      doubtOf(row),
      confounderOf(row, analysis.findings)?.message,
      explanation?.sentence,
      explanation?.neighbour,
    ];
    return parts.filter(Boolean).join(' ');
  };
  return (
    <dl class="verdicts">
      {rows.map((row) => (
        <>
          <dt class={VERDICT_TONES[row.verdict]}>{verdictName(row)}</dt>
          <dd>
            {named && <b>{plain(caseName(row))}: </b>}
            {plain(verdictSentence(row))} <span class="why">{plain(evidence(row))}</span>
          </dd>
        </>
      ))}
    </dl>
  );
}

function verdictSentence(row: Comparison): string {
  const { metric, candidate, baseline, change, verdict, threshold, unit } = row;
  if (change === null) return `${metric} has no valid trials to compare ${candidate} with ${baseline}.`;
  if (verdict === 'same')
    return `${metric} under ${candidate} is within ${formatThreshold(threshold, row)} of ${baseline}.`;
  if (verdict === 'inconclusive')
    return `${metric} may or may not differ under ${candidate}; the estimate is ${formatChange(change, row)}.`;
  const medians = `${formatValue(row.candidateMedian!, unit)} against ${formatValue(row.baselineMedian!, unit)}`;
  return (
    `${metric} is ${formatAmount(change, row)} ${change < 0 ? 'lower' : 'higher'} under ${candidate} than under ` +
    `${baseline}, ${medians}.${verdict === 'worse' ? ownerSentence(row.owners) : ''}`
  );
}

/** Why a comparison is inconclusive, which its interval alone may not show, and what would settle it. */
function doubtOf(row: Comparison): string {
  const { verdict, n, enoughData, p, pAdjusted } = row;
  if (verdict !== 'inconclusive' || n === 0) return '';
  const sentences = [
    !enoughData && minimumSentence(row),
    enoughData && p! < ALPHA && pAdjusted! >= ALPHA && 'Among this many comparisons, that could be chance.',
    resolutionSentence(row),
  ];
  return sentences.filter(Boolean).join(' ');
}

function contrastKey(contrast: Contrast): string {
  return keyOf(contrast.candidate, caseName(contrast));
}

function headline({ runs, findings, pairs }: Analysis, sorted: readonly Comparison[]): string {
  const caveat = runs.some(lacksKubernetes) ? 'With no Kubernetes: ' : '';
  if (runs[0]!.trials.ok === 0) return 'No trial was valid, so nothing was measured.';
  if (pairs.length === 0) return 'There is only one variant, so nothing was compared.';
  const counts = [...groupBy(sorted, verdictName)].map(
    ([name, { length }]) => `${length} ${name === 'no data' ? 'with no data' : name}`,
  );
  const regressions = findings.filter(({ regression }) => regression).length;
  const behaviour = regressions > 0 ? `, and ${plural(regressions, 'regression')} in behaviour` : '';
  return `${caveat}${counts.join(', ')}${behaviour}.`;
}
