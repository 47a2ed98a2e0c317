import { groupBy } from '../base/group-by.js';
import { mannWhitneyTest } from '../stats/mann-whitney.js';
import { ALPHA } from '../stats/ranks.js';
import type { Contrast } from './comparison.js';
import { distinct, keyOf } from './grouping.js';
import { describeQuota, describeShape } from './placement.js';
import { describeSetting, settingDifferences } from './settings.js';
import { sharedCases, type Pair, type Side } from './sides.js';
import type { CaseId, SeenPlacement, Summary, TrialProblem } from './summary.js';
import { listOf } from './wording.js';

const KINDS = [
  'placement-failure',
  'admission',
  'failure',
  'confounded',
  'placement',
  'quota',
  'defaults',
] as const;

/** A difference in behaviour, as opposed to speed. */
export interface Finding {
  kind: (typeof KINDS)[number];
  baseline: string;
  candidate: string;
  /** Whole sentences, which name the variants but not the cases. */
  message: string;
  /** Where it was seen. Empty when it concerns the whole node. */
  cases: CaseId[];
  /** Fails the gate. */
  regression: boolean;
  owners: string[];
}

type Observation = Pick<Finding, 'kind' | 'message'> & { regression?: boolean };

// A side that fails at most this share of its trials still counts as working.
const TOLERATED_SHARE = 0.2;

const FAILURES: [Finding['kind'], string, (problem: TrialProblem) => boolean][] = [
  ['placement-failure', 'The placement proof failed', ({ cause }) => cause === 'placement'],
  ['admission', 'The pod was rejected', ({ status }) => status === 'rejected'],
  [
    'failure',
    'There was no valid result',
    ({ status, cause }) => status !== 'rejected' && cause !== 'placement',
  ],
];

/** The gravest first. What was seen alike in several cases is one finding. */
export function findingsOf(sides: Pair<Side>): Finding[] {
  const names = { baseline: sides[0].name, candidate: sides[1].name };
  const seen = sharedCases(sides).flatMap(([before, after]) => {
    const summaries = [before.summary, after.summary] as const;
    const observations = [
      ...failures(summaries),
      ...threadCounts(summaries),
      ...placements(summaries, sides),
    ];
    return observations.map((observation) => ({ observation, measured: after }));
  });
  const groups = groupBy(seen, ({ observation }) => keyOf(observation.kind, observation.message));
  const findings = [...groups.values()].map((group) => ({
    ...names,
    regression: false,
    ...group[0].observation,
    cases: group.map(({ measured: { summary } }) => ({
      workload: summary.workload,
      scenario: summary.scenario,
    })),
    owners: distinct(group.flatMap(({ measured }) => measured.workload.owners ?? [])),
  }));
  const ofNode = defaults(sides).map((each) => ({
    ...names,
    regression: false,
    ...each,
    cases: [],
    owners: [],
  }));
  return [...findings, ...ofNode].sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

export function appliesTo({ candidate, cases }: Finding, contrast: Contrast): boolean {
  return (
    candidate === contrast.candidate &&
    cases.some(({ workload, scenario }) => workload === contrast.workload && scenario === contrast.scenario)
  );
}

/** Why a change in this contrast cannot be put down to the node alone. */
export function confounderOf(contrast: Contrast, findings: readonly Finding[]): Finding | undefined {
  return findings.find((finding) => finding.kind === 'confounded' && appliesTo(finding, contrast));
}

function failures(summaries: Pair<Summary>): Observation[] {
  return FAILURES.flatMap(([kind, phrase, matches]) => {
    const [before, after] = summaries.map((summary) => {
      const problems = summary.problems.filter(matches);
      const count = problems.reduce((sum, { trials }) => sum + trials, 0);
      return { name: summary.variant, count, ...summary.trials, reason: problems[0]?.reason };
    });
    const candidateFails = keepsFailing(after!, before!);
    if (!candidateFails && !keepsFailing(before!, after!)) return [];
    const [bad, good] = candidateFails ? [after!, before!] : [before!, after!];
    const message =
      `${phrase} in ${bad.count} of ${bad.total} trials under ${bad.name}, against ` +
      `${good.count} of ${good.total} under ${good.name}: ${bad.reason?.replace(/\.$/, '')}.`;
    return { kind, message, regression: candidateFails && kind === 'placement-failure' };
  });
}

interface FailureRate {
  count: number;
  ok: number;
  total: number;
}

/** In half its trials, or significantly more often than the other side, which itself works. */
function keepsFailing(side: FailureRate, other: FailureRate): boolean {
  if (side.count < 2 || other.ok === 0 || other.count > TOLERATED_SHARE * other.total) return false;
  if (side.count >= side.total / 2) return true;
  if (side.count / side.total <= other.count / other.total) return false;
  // On zeros and ones, this is Fisher's exact test.
  const outcomes = ({ count, total }: FailureRate): number[] =>
    Array<number>(total).fill(0).fill(1, 0, count);
  return mannWhitneyTest(outcomes(other), outcomes(side)).p < ALPHA;
}

function threadCounts([before, after]: Pair<Summary>): Observation[] {
  const [was, is] = [before, after].map(({ labels }) => labels.threads?.toSorted().join(' or '));
  if (was === undefined || is === undefined || was === is) return [];
  const message =
    `Confounded: the thread count was ${was} under ${before.variant} but ${is} under ${after.variant}, ` +
    'so a change cannot be put down to the node alone.';
  return [{ kind: 'confounded', message }];
}

function placements(summaries: Pair<Summary>, sides: Pair<Side>): Observation[] {
  const aspects: [Finding['kind'], string, (seen: SeenPlacement, side: Side) => string | undefined][] = [
    ['placement', 'Placement', (seen, { run }) => describeShape(seen, run.fingerprint.machine)],
    ['placement', 'Memory placement', ({ memoryNodes }) => memoryNodes && `NUMA node list ${memoryNodes}`],
    ['quota', "The container's CFS quota", ({ quotaCpus }) => describeQuota(quotaCpus)],
    ['quota', "The pod's CFS quota", ({ podQuotaCpus }) => describeQuota(podQuotaCpus)],
    [
      'quota',
      'The CFS period',
      ({ quotaCpus, quotaPeriodMs }) => (quotaCpus && quotaPeriodMs ? `${quotaPeriodMs} ms` : undefined),
    ],
  ];
  const changes = aspects.flatMap(([kind, subject, describe]) => {
    const [was, is] = summaries.map((summary, index) =>
      distinct(summary.placements.flatMap((seen) => describe(seen, sides[index]!) ?? []))
        .sort()
        .join(' or '),
    );
    if (!was || !is || was === is) return [];
    return { kind, subject, change: `${was} under ${sides[0].name}, ${is} under ${sides[1].name}` };
  });
  return [...groupBy(changes, ({ kind, change }) => keyOf(kind, change)).values()].map((alike) => {
    const { kind, subject, change } = alike[0];
    return {
      kind,
      message: `${alike.length > 1 ? 'The CFS quota of container and pod' : subject} differs: ${change}.`,
    };
  });
}

function defaults(sides: Pair<Side>): Observation[] {
  const unasked = settingDifferences(...sides).filter(({ asked }) => !asked);
  if (unasked.length === 0) return [];
  // A changed value says more than a field that one release does not have.
  const isNew = ({ before, after }: { before: string; after: string }): number =>
    Number([before, after].includes('unset'));
  const settings = listOf(unasked.sort((a, b) => isNew(a) - isNew(b)).map(describeSetting), '; ');
  const message = `Effective kubelet defaults differ from ${sides[0].name} to ${sides[1].name}: ${settings}.`;
  return [{ kind: 'defaults', message }];
}
