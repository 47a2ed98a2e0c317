import { lacksKubernetes } from '../../result/no-kubernetes.js';
import { mostNotableFirst } from '../clear-changes.js';
import type { Comparison, Evidence, Explanation } from '../compare.js';
import { distinct, keyOf } from '../grouping.js';
import { besideSweeps } from '../sweep.js';
import { caseName, listOf, ownerSentence } from '../wording.js';
import { careSentence } from './care.js';
import { nextStep } from './next-step.js';
import { sideEffects, unguardedLosses } from './side-effects.js';
import { sweepSentences } from './sweep-sentences.js';
import { subjectNamer, verdictSentences } from './verdict-sentences.js';

/** The result in plain words, the same in every format. A part with nothing to say is empty. */
export interface Answer {
  /** What changed, by how much, how surely, and what casts doubt on it. */
  headline: string;
  tone: 'good' | 'bad' | 'doubt' | 'strong';
  why: string;
  /** Metrics that do not gate and clearly moved. */
  alsoWorse: string;
  alsoBetter: string;
  next: string;
}

export function answerOf(evidence: Evidence, { brief = false } = {}): Answer {
  const { comparisons, sweeps, runs } = evidence;
  const told = mostNotableFirst(besideSweeps(comparisons, sweeps));
  const care = careSentence(evidence);
  const sentences = [
    runs.some(lacksKubernetes) && 'With no Kubernetes:',
    ...resultSentences(told, evidence),
    care,
  ];
  const { why, explained } = whyOf(told, evidence);
  return {
    headline: sentences.filter(Boolean).join(' '),
    tone: toneOf(told, evidence, care !== ''),
    why,
    alsoWorse: sideEffects(evidence, 'worse'),
    alsoBetter: sideEffects(evidence, 'better', { explained, brief }),
    next: nextStep(told, evidence),
  };
}

function resultSentences(told: readonly Comparison[], evidence: Evidence): string[] {
  const { runs, pairs, findings } = evidence;
  if (runs.every(({ trials }) => trials.ok === 0)) return ['No trial was valid, so nothing was measured.'];
  if (pairs.length === 0) return ['There is only one variant, so nothing was compared.'];
  const regressions = findings.filter(({ regression }) => regression);
  const owners = [...regressions, ...told.filter(({ verdict }) => verdict === 'worse')].flatMap(
    (each) => each.owners,
  );
  const losses = unguardedLosses(evidence);
  return [
    ...regressions.slice(0, 1).map(({ message }) => `Regression: ${message}`),
    ...sweepSentences(evidence),
    ...verdictSentences(told, evidence),
    ...changesOfBehaviour(evidence),
    losses.length > 0 ? `But ${listOf(losses)} got worse.` : '',
    ownerSentence(distinct(owners)).trim(),
  ];
}

/** Between two kubelet builds, nobody asked for these. */
function changesOfBehaviour({ variants, findings }: Evidence): string[] {
  if (distinct(variants.map(({ kubelet }) => kubelet?.digest)).length < 2) return [];
  const finding = findings.find(({ kind }) => kind === 'placement' || kind === 'quota');
  return finding ? [finding.message] : [];
}

function toneOf(told: readonly Comparison[], evidence: Evidence, isDoubted: boolean): Answer['tone'] {
  const worst = told[0]?.verdict;
  if (worst === 'worse' || evidence.findings.some(({ regression }) => regression)) return 'bad';
  if (isDoubted || worst === 'inconclusive' || unguardedLosses(evidence).length > 0) return 'doubt';
  return worst === 'better' ? 'good' : 'strong';
}

/** The cause of the most notable change, and what is settled of the most notable open verdict. */
function whyOf(told: readonly Comparison[], evidence: Evidence): { why: string; explained: string[] } {
  const byContrast = new Map(
    evidence.explanations.map((each) => [keyOf(each.candidate, caseName(each)), each]),
  );
  const explanationOf = (row: Comparison): Explanation =>
    byContrast.get(keyOf(row.candidate, caseName(row)))!;
  const nameOf = (row: Comparison): string =>
    subjectNamer(evidence)(row) + (evidence.pairs.length > 1 ? ` under ${row.candidate}` : '');
  const open = told.find(
    (row) => row.primary && row.verdict === 'inconclusive' && !row.withheld && explanationOf(row).split,
  );
  const split =
    open &&
    `${explanationOf(open).split!.replace('It', () => nameOf(open))} That does not settle its ${open.metric}.`;
  const why = [causeOf(told, evidence, explanationOf, nameOf), split].filter(Boolean).join(' ');
  return { why, explained: open ? ['waiting_ratio'] : [] };
}

function causeOf(
  told: readonly Comparison[],
  evidence: Evidence,
  explanationOf: (row: Comparison) => Explanation,
  nameOf: (row: Comparison) => string,
): string {
  const changed = mostNotableFirst(evidence.comparisons.filter((row) => row.primary && row.clearChange));
  let wasProbed = false;
  // What the answer names comes first; a sweep's comparisons with the baseline explain its curve.
  const named = told.filter(({ clearChange }) => clearChange);
  for (const row of [...named.filter(({ primary }) => primary), ...changed, ...named]) {
    const { sentence, factors } = explanationOf(row);
    wasProbed ||= row.primary && factors.some(({ metric }) => metric === 'cpu_s');
    if (!sentence) continue;
    const name = sentence.includes(` under ${row.candidate}`) ? subjectNamer(evidence)(row) : nameOf(row);
    return sentence.replace(/^(It|The server|Each pod)/, (it) =>
      it === 'It'
        ? name
        : (it === 'Each pod' ? evidence.pairs : changed).length > 1
          ? `${it} of ${name}`
          : it,
    );
  }
  // A cause is sought on the side that is worse, which a wrong guess turns around.
  const isGuessed = evidence.notices.some(({ code }) => code === 'direction-assumed');
  return wasProbed && !isGuessed
    ? 'Not known: waiting, throttling, CPU time and steal do not account for it.'
    : '';
}
