import type { HistoryCheck } from '../../analysis/history/check-history.js';
import type { History } from '../../analysis/history/history.js';
import { listOf, plural } from '../../analysis/wording.js';
import { groupBy } from '../../base/group-by.js';
import { lacksKubernetes, NO_KUBERNETES } from '../../result/no-kubernetes.js';
import { plain, tableOf, warningBlocks, type Block, type Text } from '../blocks.js';
import { historyBlocks, historyTitle } from '../history-blocks.js';
import { Blocks } from './block-view.js';
import { trendCharts } from './charts/trends.js';
import { Figures } from './figure.js';
import { renderPage, sectionsOf, type Section } from './page.js';

/** One self-contained page, fit to publish as a site's index.html: what changed, then a chart of each series. */
export function renderHistoryPage(history: History, check?: HistoryCheck): string {
  const blocks = historyBlocks(history, check).slice(1);
  // The terminal has the tables first, so that the news stays on the screen. A page is read from the top.
  const newsStart = blocks.findIndex(({ type }) => type === 'paragraph') + 1;
  const content = <Blocks blocks={blocks.slice(0, newsStart).map(withoutSparklines)} />;
  return renderPage({
    title: historyTitle(history),
    lead: [{ type: 'list', items: leadItems(history) }],
    sections: [
      ...sectionsOf(blocks.slice(newsStart)),
      ...chartSection(history),
      { heading: 'Latest values', content },
      ...sectionsOf(warningBlocks(history.warnings)),
      {
        heading: 'Runs',
        content: (
          <details>
            <summary>{plural(history.runs.length, 'run')}, the newest first</summary>
            <Blocks blocks={[runTable(history)]} />
          </details>
        ),
      },
    ],
  });
}

/** The charts show the same, and better. */
function withoutSparklines(block: Block): Block {
  if (block.type !== 'table') return block;
  const kept = (_: unknown, column: number): boolean => block.columns[column]!.title !== 'recent runs';
  return { ...block, columns: block.columns.filter(kept), rows: block.rows.map((row) => row.filter(kept)) };
}

function leadItems({ runs }: History): Text[] {
  const jobs = [...groupBy(runs, ({ job }) => job)].map(
    ([job, own]) => `${job} (${plural(own.length, 'run')})`,
  );
  const items: Text[] = [`History of ${listOf(jobs)}`];
  const newest = runs.at(-1);
  if (newest && newest.status !== 'complete')
    items.push({ text: `The newest run is ${newest.status}.`, tone: 'doubt' });
  if (newest?.unmeasured.length) {
    items.push({ text: `The newest run did not measure ${listOf(newest.unmeasured)}.`, tone: 'doubt' });
  }
  return items;
}

function chartSection(history: History): Section[] {
  const { charts, leftOut } = trendCharts(history);
  if (charts.length === 0) return [];
  const content = (
    <>
      <p class="quiet">
        Each point is one run's median. A solid line marks a change point; a dashed one, other hardware or
        other work. A ratio compares two variants within each run, which cancels what the machine did that
        day.
        {leftOut > 0 && ` Not drawn: ${plural(leftOut, 'more chart')}.`}
      </p>
      {[...groupBy(charts, ({ job }) => job)].map(([job, own]) => (
        <>
          <h3>{plain(job)}</h3>
          <Figures charts={own} />
        </>
      ))}
    </>
  );
  return [{ heading: 'Trends', content }];
}

function runTable({ runs }: History): Block {
  return tableOf(runs.toReversed(), [
    { title: 'run', role: 'text', cell: ({ label }) => label },
    { title: 'job', role: 'text', cell: ({ job }) => job },
    {
      title: 'provider',
      role: 'text',
      cell: (run) => (lacksKubernetes(run) ? NO_KUBERNETES : run.provider),
    },
    { title: 'started', role: 'text', cell: ({ startedAt }) => startedAt ?? '' },
    {
      title: 'status',
      role: 'text',
      cell: ({ status }) => ({ text: status, tone: status === 'complete' ? undefined : 'doubt' }),
    },
    { title: 'not measured', role: 'text', cell: ({ unmeasured }) => listOf(unmeasured) },
    { title: 'folder', role: 'text', cell: ({ label, directory }) => (directory === label ? '' : directory) },
  ]);
}
