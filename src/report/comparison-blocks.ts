import type { Analysis, Finding } from '../analysis/compare.js';
import { distinct } from '../analysis/grouping.js';
import { caseName, listOf, ownerSentence, plural } from '../analysis/wording.js';
import { lacksKubernetes, withCaveat } from '../result/no-kubernetes.js';
import { section, type Block, type Text } from './blocks.js';
import { featureBlocks, leftOutBlocks, placementBlocks, spreadBlocks } from './evidence-blocks.js';
import { factorBlocks } from './factor-blocks.js';
import { headerBlocks } from './header-blocks.js';
import { profileBlocks } from './profile-blocks.js';
import { requestedMetricBlocks } from './requested-metric-blocks.js';
import { sweepBlocks } from './sweep-blocks.js';
import { VERDICT_TONES, verdictBlocks } from './verdict-blocks.js';

/** Changes of behaviour first, then the verdicts, then the evidence for them. */
export function comparisonBlocks(analysis: Analysis): Block[] {
  return [
    ...headerBlocks(analysis),
    ...findingBlocks(analysis),
    ...sweepBlocks(analysis),
    ...verdictBlocks(analysis),
    ...factorBlocks(analysis),
    ...requestedMetricBlocks(analysis),
    ...profileBlocks(analysis),
    ...placementBlocks(analysis),
    ...featureBlocks(analysis),
    ...spreadBlocks(analysis),
    ...leftOutBlocks(analysis),
    { type: 'paragraph', text: conclusion(analysis) },
  ];
}

export function findingBlocks(analysis: Analysis): Block[] {
  return section('Changes in behaviour', { type: 'list', items: findingTexts(analysis) });
}

export function findingTexts({ findings, summaries }: Analysis): Text[] {
  const caseCount = distinct(summaries.map(caseName)).length;
  const describe = ({ message, cases, regression, owners, kind }: Finding): Text => {
    const where =
      cases.length > 0 && cases.length < caseCount ? ` Seen in ${listOf(cases.map(caseName))}.` : '';
    if (regression) return { text: `Regression: ${message}${where}${ownerSentence(owners)}`, tone: 'bad' };
    return {
      text: message + where,
      tone: ['placement', 'quota', 'defaults'].includes(kind) ? undefined : 'doubt',
    };
  };
  return findings.map(describe);
}

/** The count of each verdict. */
function conclusion({ comparisons, findings, runs }: Analysis): Text {
  const gating = comparisons.filter((comparison) => comparison.gating);
  if (gating.length === 0) return 'There is only one variant, so nothing was compared.';
  const counts = Object.keys(VERDICT_TONES).flatMap((verdict) => {
    const { length } = gating.filter((each) => each.n > 0 && each.verdict === verdict);
    return length > 0 ? `${length} ${verdict}` : [];
  });
  const unmeasured = gating.filter(({ n }) => n === 0).length;
  if (unmeasured > 0) counts.push(`${unmeasured} with no data`);
  if (findings.length > 0) counts.push(`${plural(findings.length, 'change')} in behaviour`);
  const regressions = [
    ...findings
      .filter(({ regression }) => regression)
      .map(({ cases, owners }) => ({ names: cases.map(caseName), owners })),
    ...gating
      .filter(({ verdict }) => verdict === 'worse')
      .map((each) => ({ names: [caseName(each)], owners: each.owners })),
  ];

  const text = `${withCaveat('Result', runs.some(lacksKubernetes))}: ${counts.join(', ')}.`;
  if (regressions.length === 0) return { text, tone: 'strong' };
  const names = listOf(distinct(regressions.flatMap((each) => each.names)));
  return {
    text: `${text} Regressed: ${names}.${ownerSentence(distinct(regressions.flatMap((each) => each.owners)))}`,
    tone: 'bad',
  };
}
