import { careSentence } from '../analysis/answer/care.js';
import type { Comparison } from '../analysis/compare.js';
import { hiddenRegression } from '../analysis/gate-checks.js';
import type { Check, GateResult, Outcome } from '../analysis/gate.js';
import { keyOf } from '../analysis/grouping.js';
import { caseName, formatAmount, formatThreshold, listOf, ownerSentence } from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import { plain, section, toneOf, type Block, type Text, type Tone } from './blocks.js';
import { sideEffectTexts } from './answer-blocks.js';
import { findingBlocks } from './comparison-blocks.js';
import { headerBlocks } from './header-blocks.js';

const SECTIONS: [heading: string, Tone | undefined, Check['status'][]][] = [
  ['Regressions', 'bad', ['regression']],
  ['Cannot be judged', 'doubt', ['incomplete', 'ungated']],
  ['Inconclusive', undefined, ['inconclusive']],
  ['Passed', undefined, ['pass']],
];

const FAILURES: Record<Exclude<Outcome, 'pass'>, string> = {
  regression: 'FAIL: there is a regression.',
  incomplete: 'INCOMPLETE: this data cannot show that there is no regression.',
  inconclusive: 'INCONCLUSIVE: no regression was shown, but a strict check needs a verdict on everything.',
};

export function gateBlocks(result: GateResult): Block[] {
  const [losses] = sideEffectTexts(result.analysis);
  return [
    ...headerBlocks(result.analysis),
    ...findingBlocks(result.analysis),
    ...checkBlocks(result),
    { type: 'lines', items: [losses, losses && 'These do not gate, unless --metric names them.'] },
    gateConclusion(result),
  ];
}

export function checkBlocks({ checks }: GateResult): Block[] {
  const notable = checks.filter(
    ({ kind, status }) => status !== 'pass' || kind === 'comparison' || kind === 'limit',
  );
  return SECTIONS.flatMap(([heading, tone, statuses]) => {
    const alike = groupBy(
      notable.filter(({ status }) => statuses.includes(status)),
      (check) => keyOf(check.kind, checkMessage(check)),
    );
    const items = [...alike.values()].map((group): Text => {
      const names = listOf(
        group.map(({ name }) => name),
        '; ',
      );
      return { text: `${names}. ${checkMessage(group[0])}`, tone };
    });
    return section(heading, { type: 'list', items });
  });
}

/** A regression names those who can look into it. */
export function checkMessage({ message, status, owners }: Check): string {
  return status === 'regression' ? message + ownerSentence(owners) : message;
}

/** Often the only line of a CI log that is read, so it repeats what casts doubt on it. */
export function gateConclusion(result: GateResult): Block {
  const outcome = outcomeText(result);
  const care = result.outcome === 'incomplete' ? '' : careSentence(result.analysis);
  return { type: 'paragraph', text: { text: `${plain(outcome)} ${care}`.trimEnd(), tone: toneOf(outcome) } };
}

export function outcomeText({ outcome, analysis }: GateResult): Text {
  if (outcome !== 'pass')
    return { text: FAILURES[outcome], tone: outcome === 'regression' ? 'bad' : 'doubt' };
  const open = analysis.comparisons.filter((each) => each.gating && hiddenRegression(each) > 0);
  const weak = open.filter(isWeak);
  if (weak.length > 0) {
    const [worst] = largestOf(weak);
    const threshold = formatThreshold(worst!.threshold, worst);
    return {
      text: `PASS: too noisy to catch a ${threshold} regression; up to ${boundsOf(weak)} could be hiding.`,
      tone: 'doubt',
    };
  }
  const hiding = open.length > 0 ? ` One of up to ${boundsOf(open)} could still be hiding.` : '';
  const none =
    analysis.pairs.length > 0 && !hiding ? ' The intervals leave no room for one to be hiding.' : '';
  return {
    text: `PASS: no regression was found.${hiding}${none}`,
    tone: careSentence(analysis) ? 'doubt' : 'good',
  };
}

/** Its interval leaves room for a regression beyond the threshold. */
export function isWeak(row: Comparison): boolean {
  return row.gating && hiddenRegression(row) > row.threshold;
}

/** Amounts in different units have no largest, so there is one for each. */
function largestOf(open: readonly Comparison[]): Comparison[] {
  return [...groupBy(open, ({ scale, metric }) => (scale === 'relative' ? '' : metric)).values()].map(
    (group) => group.reduce((a, b) => (hiddenRegression(b) > hiddenRegression(a) ? b : a)),
  );
}

function boundsOf(open: readonly Comparison[]): string {
  const bounds = largestOf(open).map(
    (row) => `${formatAmount(hiddenRegression(row), row)} (${caseName(row)} ${row.metric})`,
  );
  return listOf(bounds, ' or ');
}
