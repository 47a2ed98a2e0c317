import type { VNode } from 'preact';
import type { Analysis, Comparison, Contrast, Verdict } from '../../analysis/compare.js';
import { groupBy, keyOf } from '../../analysis/grouping.js';
import { caseName, formatAmount, formatInterval, formatThreshold } from '../../analysis/wording.js';
import { formatValue, listOf, plural } from '../../analysis/wording.js';
import { plain, type Tone } from '../blocks.js';
import { ownerSentence } from '../comparison-blocks.js';
import { notability } from './charts/cases.js';

const MOST_SENTENCES = 12;
const TONES: Record<Verdict, Tone | undefined> = {
  worse: 'bad',
  better: 'good',
  inconclusive: 'doubt',
  same: undefined,
};

/** The verdicts in words, the worst first. Clear changes get a sentence each, and the rest a line together. */
export function Verdicts({ analysis }: { analysis: Analysis }): VNode {
  const gating = analysis.comparisons.filter((comparison) => comparison.gating);
  const sorted = gating.toSorted((a, b) => notability(b) - notability(a));
  const clear = sorted.filter(({ verdict }) => verdict === 'worse' || verdict === 'better');
  const told = sorted.length <= MOST_SENTENCES / 2 ? sorted : clear.slice(0, MOST_SENTENCES);
  const rest = groupBy(sorted.slice(told.length), verdictName);
  const explanations = new Map(analysis.explanations.map((each) => [contrastKey(each), each]));
  const nameOf = (row: Comparison): string =>
    caseName(row) +
    (row.primary ? '' : ` ${row.metric}`) +
    (analysis.pairs.length > 1 ? ` (${row.candidate})` : '');
  return (
    <>
      <p class="headline">{plain(headline(analysis, sorted))}</p>
      <dl class="verdicts">
        {told.map((row) => {
          const { sentence, neighbour } = (row.primary && explanations.get(contrastKey(row))) || {};
          const why = [confounder(row, analysis), sentence, neighbour].filter(Boolean).join(' ');
          return (
            <>
              <dt class={TONES[row.verdict]}>{verdictName(row)}</dt>
              <dd>
                <b>{plain(caseName(row))}</b>: {plain(verdictSentence(row))}
                {why && <span class="why">{plain(why)}</span>}
              </dd>
            </>
          );
        })}
        {[...rest].map(([name, rows]) => (
          <>
            <dt class={TONES[rows[0]!.verdict]}>{name}</dt>
            <dd>{plain(listOf(rows.map(nameOf)))}.</dd>
          </>
        ))}
      </dl>
    </>
  );
}

export function verdictSentence(row: Comparison): string {
  const { metric, candidate, baseline, change, interval, verdict, threshold, roundsNeeded, unit } = row;
  if (change === null) return `${metric} has no valid trials to compare ${candidate} with ${baseline}.`;
  const range = interval ? ` (95% interval ${formatInterval(interval, row)})` : '';
  if (verdict === 'same') {
    return `${metric} under ${candidate} is within ${formatThreshold(threshold, row)} of ${baseline}${range}.`;
  }
  if (verdict === 'inconclusive') {
    const rounds = roundsNeeded !== null && roundsNeeded > 9999 ? 'Over 9999' : `About ${roundsNeeded}`;
    const needs = roundsNeeded === null ? '' : ` ${rounds} rounds would settle it.`;
    return `the data cannot say whether ${candidate} changes ${metric}${range}.${needs}`;
  }
  const medians = `${formatValue(row.candidateMedian!, unit)} against ${formatValue(row.baselineMedian!, unit)}`;
  return (
    `${metric} is ${formatAmount(change, row)} ${change < 0 ? 'lower' : 'higher'} under ${candidate} than under ` +
    `${baseline}, ${medians}${range}.${verdict === 'worse' ? ownerSentence(row.owners) : ''}`
  );
}

export function contrastKey(contrast: Contrast): string {
  return keyOf(contrast.candidate, caseName(contrast));
}

function verdictName({ n, verdict }: Comparison): string {
  return n === 0 ? 'no data' : verdict;
}

function headline({ runs, findings, pairs }: Analysis, sorted: readonly Comparison[]): string {
  const caveat = runs[0]!.provider === 'process' ? 'With no Kubernetes: ' : '';
  if (runs[0]!.trials.ok === 0) return 'No trial was valid, so nothing was measured.';
  if (pairs.length === 0) return 'There is only one variant, so nothing was compared.';
  const counts = [...groupBy(sorted, verdictName)].map(
    ([name, { length }]) => `${length} ${name === 'no data' ? 'with no data' : name}`,
  );
  const regressions = findings.filter(({ regression }) => regression).length;
  const behaviour = regressions > 0 ? `, and ${plural(regressions, 'regression')} in behaviour` : '';
  return `${caveat}${counts.join(', ')}${behaviour}.`;
}

function confounder(row: Comparison, { findings }: Analysis): string | undefined {
  return findings.find(
    ({ kind, candidate, cases }) =>
      kind === 'confounded' &&
      candidate === row.candidate &&
      cases.some((each) => caseName(each) === caseName(row)),
  )?.message;
}
