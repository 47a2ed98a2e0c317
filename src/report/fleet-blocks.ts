import { answerOf } from '../analysis/answer/answer.js';
import { verdictName } from '../analysis/answer/verdict-sentences.js';
import type { Analysis, Comparison } from '../analysis/compare.js';
import { appliesTo, confounderOf } from '../analysis/findings.js';
import type { FleetAnalysis, FleetGate, TargetAnalysis } from '../analysis/fleet.js';
import type { Outcome } from '../analysis/gate.js';
import { keyOf } from '../analysis/grouping.js';
import { caseName } from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import { lacksKubernetes, NO_KUBERNETES } from '../result/no-kubernetes.js';
import { note, plain, section, tableOf, type Block, type Text, type Tone } from './blocks.js';
import { comparisonBlocks } from './comparison-blocks.js';
import { sideEffectTexts } from './answer-blocks.js';
import { gateBlocks, isWeak } from './gate-blocks.js';
import { CHANGE_COLUMNS, VERDICT_TONES } from './verdict-blocks.js';
import { profileText } from './profile-blocks.js';

const OUTCOMES: Record<Outcome, { word: string; tone: Tone }> = {
  pass: { word: 'PASS', tone: 'good' },
  regression: { word: 'FAIL', tone: 'bad' },
  incomplete: { word: 'INCOMPLETE', tone: 'doubt' },
  inconclusive: { word: 'INCONCLUSIVE', tone: 'doubt' },
};

type TargetComparison = Comparison & { target: string };

export function comparisonsOf({ targets }: FleetAnalysis): TargetComparison[] {
  return targets.flatMap(({ name, analysis }) =>
    (analysis?.comparisons ?? []).map((comparison) => ({ target: name, ...comparison })),
  );
}

/** Each target in full, then all side by side, where it stays on the screen. */
export function fleetBlocks(fleet: FleetAnalysis): Block[] {
  return [
    ...fleet.targets.flatMap(({ name, analysis }) =>
      analysis ? underName(name, comparisonBlocks(analysis)) : [],
    ),
    ...sideBySideBlocks(fleet),
    ...failureBlocks(fleet),
  ];
}

/** The targets side by side, then each one's answer. */
export function briefFleetBlocks(fleet: FleetAnalysis): Block[] {
  const context = fleet.targets.flatMap(({ name, analysis }) =>
    (analysis
      ? [
          ...analysis.notices.map(({ message }) => message),
          ...[...sideEffectTexts(analysis), profileText(analysis)].map(plain),
        ]
      : []
    )
      .filter(Boolean)
      .map((text) => `${name}: ${text}`),
  );
  return [
    ...sideBySideBlocks(fleet),
    { type: 'list', items: context },
    ...failureBlocks(fleet),
    ...fleetAnswerBlocks(fleet),
  ];
}

export function fleetAnswerBlocks(fleet: FleetAnalysis): Block[] {
  return section('Answers', { type: 'list', items: targetAnswers(fleet) });
}

/** The worst first, so that a list cut short keeps the regressions. */
export function targetAnswers({ targets }: FleetAnalysis): Text[] {
  const order: Tone[] = ['bad', 'doubt', 'good', 'strong'];
  return targets
    .map(({ name, analysis, failure }) => {
      const { headline, why, tone } = analysis
        ? answerOf(analysis)
        : { headline: '', why: '', tone: 'bad' as const };
      const parts = [`${name}:`, failure && 'It failed.', headline, why && `Why: ${why}`];
      return { text: parts.filter(Boolean).join(' '), tone };
    })
    .sort((a, b) => order.indexOf(a.tone) - order.indexOf(b.tone));
}

export function fleetGateBlocks(fleet: FleetGate): Block[] {
  return [
    ...fleet.targets.flatMap(({ name, gate }) => (gate ? underName(name, gateBlocks(gate)) : [])),
    ...failureBlocks(fleet),
    ...outcomeBlocks(fleet),
  ];
}

export function outcomeBlocks(fleet: FleetGate): Block[] {
  const table = tableOf(fleet.targets, [
    { title: 'target', role: 'key', cell: ({ name }) => name },
    { title: 'outcome', role: 'text', cell: (row) => outcomeText(row.outcome, [row]) },
  ]);
  return section('All targets', table, fleetConclusion(fleet));
}

export function fleetConclusion({ targets, outcome }: FleetGate): Block {
  return { type: 'paragraph', text: outcomeText(outcome, targets, 'The whole job: ') };
}

/** The gating comparisons, with the targets of each on adjacent rows, which fits any number of them. */
export function sideBySideBlocks(fleet: FleetAnalysis): Block[] {
  const gating = comparisonsOf(fleet).filter((comparison) => comparison.gating);
  if (gating.length === 0) return [];
  const analyses = new Map(fleet.targets.map(({ name, analysis }) => [name, analysis]));
  const tables = [...groupBy(gating, ({ candidate }) => candidate).values()].flatMap((comparisons) => {
    const rows = [...groupBy(comparisons, (row) => keyOf(caseName(row), row.metric)).values()].flat();
    const table = tableOf<TargetComparison>(rows, [
      { title: 'workload', role: 'key', cell: caseName },
      { title: 'metric', role: 'key', cell: ({ metric }) => metric },
      { title: 'target', role: 'text', cell: ({ target }) => target },
      ...CHANGE_COLUMNS,
      {
        title: 'verdict',
        role: 'text',
        cell: (row) => ({ text: verdictName(row), tone: VERDICT_TONES[row.verdict] }),
      },
      { title: 'note', role: 'text', cell: (row) => caveatsOf(row, analyses.get(row.target)!) },
    ]);
    return section(`Side by side: ${rows[0]!.candidate} against ${rows[0]!.baseline}`, table);
  });
  return [...tables, note('Each change is measured within its target. Nothing is pooled across machines.')];
}

export function failureBlocks({ targets }: FleetAnalysis): Block[] {
  const items = targets.flatMap((target): Text[] =>
    target.failure ? [{ text: `${target.name}: ${failureText(target)}`, tone: 'bad' }] : [],
  );
  return section('Targets that failed', { type: 'list', items });
}

export function failureText({ failure }: TargetAnalysis): string {
  return [failure?.message, failure?.hint].filter(Boolean).join(' ');
}

function caveatsOf(row: Comparison, { runs, findings }: Analysis): string {
  return [
    runs.some(lacksKubernetes) && NO_KUBERNETES,
    runs.some(({ status }) => status !== 'complete') && 'incomplete',
    confounderOf(row, findings) && 'confounded',
    findings.some((finding) => finding.regression && appliesTo(finding, row)) && 'regressed in behaviour',
  ]
    .filter(Boolean)
    .join(', ');
}

function outcomeText(outcome: Outcome, targets: readonly TargetAnalysis[], lead = ''): Text {
  const text = lead + OUTCOMES[outcome].word;
  if (outcome === 'pass' && targets.some(({ analysis }) => analysis?.comparisons.some(isWeak)))
    return { text: `${text}, but too noisy to catch a regression of the threshold's size`, tone: 'doubt' };
  return { text, tone: OUTCOMES[outcome].tone };
}

function underName(name: string, blocks: readonly Block[]): Block[] {
  return blocks.map((block) =>
    block.type === 'title' ? { ...block, text: `Target ${name}, ${plain(block.text)}` } : block,
  );
}
