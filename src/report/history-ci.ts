import type { Check } from '../analysis/gate.js';
import { BASELINES } from '../analysis/history/baseline-tests.js';
import type { HistoryCheck } from '../analysis/history/check-history.js';
import type { History } from '../analysis/history/history.js';
import { lacksKubernetes, withCaveat } from '../result/no-kubernetes.js';
import { plain, warningBlocks, type Block } from './blocks.js';
import { describeTest, formatLimit, historyAnswer } from './history-answer.js';
import { evidenceBlocks } from './history-blocks.js';
import { historyTitle, stoppedItems } from './history-news.js';
import { renderSuite } from './junit.js';
import { renderFolded } from './markdown.js';

/** The answer, with the evidence folded below it. */
export function renderHistoryMarkdown(history: History, check?: HistoryCheck): string {
  const [first, ...rest] = historyAnswer(history, check);
  const lead: Block[] = [
    { type: 'title', text: historyTitle(history) },
    { type: 'paragraph', text: first! },
    { type: 'list', items: rest },
  ];
  return renderFolded(lead, [...evidenceBlocks(history, check), ...warningBlocks(history.warnings)]);
}

/** A case for each series and baseline, named alike every night, and one for the newest run as a whole. */
export function renderHistoryJunit(
  history: History,
  { run, tests, untested, problems }: HistoryCheck,
): string {
  const caseOf = (name: string, status: Check['status'], message: string, values = {}): Check => ({
    kind: 'comparison',
    name,
    status,
    message,
    owners: [],
    values,
  });
  const nameOf = (series: string, against: string): string => `${series}: ${against} baseline`;
  const sound = problems.length === 0;
  const checks: Check[] = [
    { ...caseOf('newest run', sound ? 'pass' : 'incomplete', sound ? run : problems.join(' ')), kind: 'run' },
    ...tests.map((test) => {
      const { series, against, regression, baseline, value, change } = test;
      const message = `${describeTest(test)} The limit is ${formatLimit(test)}.`;
      const values = { baseline, value, ...(change !== null && { change_percent: 100 * change }) };
      return caseOf(nameOf(series, against), regression ? 'regression' : 'pass', message, values);
    }),
    ...untested.flatMap(({ series, message }) =>
      BASELINES.map((against) => caseOf(nameOf(series, against), 'ungated', message)),
    ),
  ];
  const newest = history.runs.at(-1)!;
  const name = withCaveat(`${newest.job} history`, lacksKubernetes(newest));
  const context = [...stoppedItems(history).map(plain), ...history.warnings.map(({ message }) => message)];
  return renderSuite({ name, startedAt: newest.startedAt, checks, context }, {});
}
