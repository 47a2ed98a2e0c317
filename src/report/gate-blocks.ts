import { hiddenRegression } from '../analysis/gate-checks.js';
import type { Check, GateResult, Outcome } from '../analysis/gate.js';
import { keyOf } from '../analysis/grouping.js';
import { caseName, formatAmount, listOf } from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import { section, type Block, type Text, type Tone } from './blocks.js';
import { findingBlocks, ownerSentence } from './comparison-blocks.js';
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
  return [
    ...headerBlocks(result.analysis),
    ...findingBlocks(result.analysis),
    ...checkBlocks(result),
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

export function gateConclusion({ outcome, analysis }: GateResult): Block {
  if (outcome !== 'pass') {
    return {
      type: 'paragraph',
      text: { text: FAILURES[outcome], tone: outcome === 'regression' ? 'bad' : 'doubt' },
    };
  }
  const open = analysis.comparisons.filter((each) => each.gating && hiddenRegression(each) > 0);
  // Amounts in different units have no largest, so there is one bound for each.
  const bounds = [...groupBy(open, ({ scale, metric }) => (scale === 'relative' ? '' : metric)).values()].map(
    (group) => {
      const worst = group.reduce((a, b) => (hiddenRegression(b) > hiddenRegression(a) ? b : a));
      return `${formatAmount(hiddenRegression(worst), worst)} (${caseName(worst)} ${worst.metric})`;
    },
  );
  const hiding = bounds.length > 0 ? ` One of up to ${listOf(bounds, ' or ')} could still be hiding.` : '';
  const none =
    analysis.pairs.length > 0 && !hiding ? ' The intervals leave no room for one to be hiding.' : '';
  return {
    type: 'paragraph',
    text: { text: `PASS: no regression was found.${hiding}${none}`, tone: 'good' },
  };
}
