import { hiddenRegression } from '../analysis/gate-checks.js';
import { checkResultSet, type Check, type GateResult } from '../analysis/gate.js';
import { caseName, formatAmount, formatThreshold } from '../analysis/wording.js';
import { checkMessage } from '../report/gate-blocks.js';
import type { ResultSet } from '../result/format.js';
import type { Judgement } from './bisect-search.js';

export interface Criteria {
  /** Default: either makes a kubelet bad. */
  only?: 'regression' | 'behaviour' | undefined;
  /** A fraction, in place of the job's threshold. */
  threshold?: number | undefined;
}

export interface Ruling {
  judgement: Judgement;
  reasons: string[];
}

/** Judges the second variant of a run. A wrong "good" misleads every later step, so it needs evidence too. */
export function judgeRun(set: ResultSet, { only, threshold }: Criteria): Ruling {
  const result = checkResultSet(set, { threshold });
  const { checks, analysis } = result;
  const [baseline] = analysis.variants;
  const failed = only === 'behaviour' ? [] : checks.filter(({ status }) => status === 'regression');
  // A limit that the good kubelet breaks as well does not tell the two apart.
  const ofBaseline = failed.filter(
    ({ kind, name }) => kind === 'limit' && name.endsWith(`: ${baseline?.name}`),
  );
  // Defaults are left out, since every minor release changes some.
  const findings = analysis.findings.filter(({ kind, regression }) =>
    only === 'regression' ? regression : kind !== 'defaults',
  );
  const regressions = failed.filter(
    ({ kind }) => kind === 'comparison' || (kind === 'limit' && ofBaseline.length === 0),
  );
  const changes = [...findings.map(({ message }) => message), ...regressions.map(describeCheck)];
  if (changes.length > 0) return { judgement: 'bad', reasons: changes };

  const gaps = checks.filter(
    ({ kind, status }) =>
      status !== 'pass' &&
      (kind === 'run' || kind === 'trials' || (only !== 'behaviour' && isUnanswered({ kind, status }))),
  );
  const doubts = [...ofBaseline, ...gaps].map(describeCheck);
  if (doubts.length === 0 && only !== 'behaviour') doubts.push(...openRegressions(result));
  return { judgement: doubts.length > 0 ? 'unknown' : 'good', reasons: doubts };
}

function isUnanswered({ kind, status }: Pick<Check, 'kind' | 'status'>): boolean {
  return status === 'incomplete' || status === 'ungated' || (kind === 'limit' && status === 'inconclusive');
}

function describeCheck(check: Check): string {
  return `${check.name}: ${checkMessage(check)}`;
}

function openRegressions({ analysis }: GateResult): string[] {
  return analysis.comparisons
    .filter((comparison) => comparison.gating && hiddenRegression(comparison) > comparison.threshold)
    .map(
      (comparison) =>
        `${caseName(comparison)} ${comparison.metric}: a regression of up to ` +
        `${formatAmount(hiddenRegression(comparison), comparison)} could be hiding, beyond the threshold of ` +
        `${formatThreshold(comparison.threshold, comparison)}.`,
    );
}
