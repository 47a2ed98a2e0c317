import { create } from 'xmlbuilder2';
import { checkResultSet, type Check, type CheckOptions, type GateResult } from '../analysis/gate.js';
import { caseName } from '../analysis/wording.js';
import type { ResultSet } from '../result/format.js';
import { lacksKubernetes, withCaveat } from '../result/no-kubernetes.js';
import { plain } from './blocks.js';
import { checkMessage } from './gate-blocks.js';

type Problem = 'failure' | 'error' | 'skipped';

interface Suite {
  name: string;
  startedAt?: string | undefined;
  checks: readonly Check[];
  /** Lines for the suite's own output. */
  context: readonly string[];
}

const PROBLEMS: Partial<Record<Check['status'], Problem>> = {
  regression: 'failure',
  incomplete: 'error',
  ungated: 'skipped',
};

/** A test case for each check of the gate. Testgrid plots every property that is a bare number. */
export function renderJunit(set: ResultSet, options: CheckOptions = {}): string {
  return renderGateJunit(checkResultSet(set, options), options);
}

export function renderGateJunit({ checks, analysis }: GateResult, options: CheckOptions): string {
  const run = analysis.runs[0]!;
  const context = [
    ...analysis.notices.map(({ message }) => message),
    ...analysis.findings.map(({ message, cases }) => [message, ...cases.map(caseName)].join(' ')),
  ];
  const name = withCaveat(run.name, lacksKubernetes(run));
  return renderSuite({ name, startedAt: run.startedAt, checks, context }, options);
}

export function renderSuite({ name, startedAt, checks, context }: Suite, { strict }: CheckOptions): string {
  const problemOf = ({ status }: Check): Problem | undefined =>
    strict && status === 'inconclusive' ? 'failure' : PROBLEMS[status];
  const count = (problem: Problem): number => checks.filter((check) => problemOf(check) === problem).length;
  const totals = {
    tests: checks.length,
    failures: count('failure'),
    errors: count('error'),
    skipped: count('skipped'),
  };
  const suite = create({ version: '1.0', encoding: 'UTF-8' })
    .ele('testsuites', totals)
    .ele('testsuite', { name: text(name), ...totals, timestamp: startedAt && text(startedAt) });
  for (const check of checks) {
    const testCase = suite.ele('testcase', { name: text(check.name), classname: `nodebench.${check.kind}` });
    const values = Object.entries(check.values).filter(([, value]) => Number.isFinite(value));
    if (values.length > 0) {
      const properties = testCase.ele('properties');
      for (const [metric, value] of values) properties.ele('property', { name: text(metric), value });
    }
    const message = text(checkMessage(check));
    const problem = problemOf(check);
    if (problem) testCase.ele(problem, { message }).txt(message);
    else testCase.ele('system-out').txt(message);
  }
  if (context.length > 0) suite.ele('system-out').txt(context.map(text).join('\n'));
  return `${suite.end({ prettyPrint: true })}\n`;
}

/** xmlbuilder2 leaves alone an ampersand that looks like the start of an entity, so each is escaped here. */
function text(value: string): string {
  return plain(value).replaceAll('&', '&amp;');
}
