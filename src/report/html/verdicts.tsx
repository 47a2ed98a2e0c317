import type { VNode } from 'preact';
import {
  changeSentence,
  comparisonName,
  intervalClause,
  verdictName,
} from '../../analysis/answer/verdict-sentences.js';
import { mostNotableFirst } from '../../analysis/clear-changes.js';
import type { Analysis, Comparison, Contrast } from '../../analysis/compare.js';
import { hasChanged } from '../../analysis/verdict.js';
import { confounderOf } from '../../analysis/findings.js';
import { keyOf } from '../../analysis/grouping.js';
import { minimumSentence, resolutionSentence } from '../../analysis/rounds-advice.js';
import { caseName, formatChange, formatThreshold, listOf, ownerSentence } from '../../analysis/wording.js';
import { groupBy } from '../../base/group-by.js';
import { ALPHA } from '../../stats/ranks.js';
import { plain } from '../blocks.js';
import { VERDICT_TONES } from '../verdict-blocks.js';

const MOST_SENTENCES = 12;

/** The verdicts in words, the worst first. Clear changes get a sentence each, and the rest a line together. */
export function Verdicts({ analysis }: { analysis: Analysis }): VNode {
  const gating = analysis.comparisons.filter((comparison) => comparison.gating);
  const sorted = mostNotableFirst(gating);
  const clear = sorted.filter(hasChanged);
  const told = sorted.length <= MOST_SENTENCES / 2 ? sorted : clear.slice(0, MOST_SENTENCES);
  const rest = groupBy(sorted.slice(told.length), verdictName);
  return (
    <>
      <VerdictLines analysis={analysis} rows={told} />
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
}

/** Each verdict as a sentence, and below it the doubts and what moved with it. */
export function VerdictLines({ analysis, rows }: LinesProps): VNode {
  const evidence = (row: Comparison): string => {
    const explanation = row.primary
      ? analysis.explanations.find((each) => contrastKey(each) === contrastKey(row))
      : undefined;
    const parts = [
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
            {plain(verdictSentence(row))} <span class="why">{plain(evidence(row))}</span>
          </dd>
        </>
      ))}
    </dl>
  );
}

function verdictSentence(row: Comparison): string {
  const { metric, candidate, baseline, change, verdict, threshold } = row;
  if (hasChanged(row))
    return changeSentence(row, caseName(row)) + (verdict === 'worse' ? ownerSentence(row.owners) : '');
  const subject = `between ${baseline} and ${candidate} in ${caseName(row)} ${metric}`;
  if (change === null) return `No valid trials to compare ${subject}.`;
  if (row.withheld) return `Nothing measures the work done, so there is no verdict ${subject}.`;
  const finding =
    verdict === 'same' ? `No change beyond ${formatThreshold(threshold, row)}` : 'No clear change';
  return `${finding} ${subject}: ${formatChange(change, row)}${intervalClause(row)}.`;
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
