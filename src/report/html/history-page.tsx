import type { VNode } from 'preact';
import type { HistoryCheck } from '../../analysis/history/check-history.js';
import type { History, HistoryRun } from '../../analysis/history/history.js';
import { listOf, plural } from '../../analysis/wording.js';
import { groupBy } from '../../base/group-by.js';
import { lacksKubernetes, NO_KUBERNETES } from '../../result/no-kubernetes.js';
import { plain, warningBlocks, type Text } from '../blocks.js';
import { historyAnswer } from '../history-answer.js';
import { checkBlocks, gapBlocks, latestValueBlocks, NO_STEPS } from '../history-blocks.js';
import { historyNews, historyTitle, isDrift } from '../history-news.js';
import { Blocks } from './block-view.js';
import { trendCharts } from './charts/trends.js';
import { Figures } from './figure.js';
import { Changes } from './history-changes.js';
import { reportHref, RunLink, type Reports } from './history-links.js';
import { renderPage, sectionsOf, type Section } from './page.js';

interface Linked {
  history: History;
  reports: Reports;
}

/** One page, fit to publish as a site's index.html: the answer, what changed, then a chart of each series. */
export function renderHistoryPage(
  history: History,
  check?: HistoryCheck,
  reports: Reports = new Map(),
): string {
  const linked = { history, reports };
  const news = historyNews(history);
  const gating = news.filter(({ series }) => series.gates);
  const steps = gating.filter((each) => !isDrift(each));
  const changes = (heading: string, own: typeof news): Section[] =>
    own.length > 0 ? [{ heading, content: <Changes {...linked} news={own} /> }] : [];
  return renderPage({
    title: historyTitle(history),
    answer: [{ type: 'lines', items: [...historyAnswer(history, check), ...newestLink(linked)] }],
    lead: [{ type: 'list', items: leadItems(history) }],
    sections: [
      {
        heading: 'Change points',
        content: steps.length > 0 ? <Changes {...linked} news={steps} /> : <p>{NO_STEPS}</p>,
      },
      ...changes('Drifts', gating.filter(isDrift)),
      ...sectionsOf(gapBlocks(history)),
      ...chartSection(linked),
      ...sectionsOf(checkBlocks(check)),
      ...changes(
        'Changes of other metrics',
        news.filter(({ series }) => !series.gates),
      ),
      {
        heading: 'Latest values',
        content: <Blocks blocks={latestValueBlocks(history, { sparklines: false })} />,
      },
      ...sectionsOf(warningBlocks(history.warnings)),
      { heading: 'Runs', content: <Runs {...linked} /> },
    ],
  });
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

function newestLink({ history: { runs }, reports }: Linked): Text[] {
  const href = reportHref(reports, runs.length - 1);
  return href
    ? [{ text: `Open the report of the newest run, ${runs.at(-1)!.label}`, tone: undefined, href }]
    : [];
}

function chartSection({ history, reports }: Linked): Section[] {
  const { charts, leftOut } = trendCharts(history, (index) => reportHref(reports, index));
  if (charts.length === 0) return [];
  const content = (
    <>
      <p class="quiet">
        Each point is one run's median{reports.size > 0 && ', and a click opens its report'}. Over many runs,
        the bold line is their running median. A solid upright line marks a change point; a band, a drift; a
        dashed line, other hardware or other work. A ratio compares two variants within each run, which
        cancels what the machine did that day.
        {leftOut > 0 && ` Not drawn: ${plural(leftOut, 'more chart')}.`}
      </p>
      {[...groupBy(charts, ({ job }) => job)].map(([job, own]) => (
        <>
          <h3>{plain(job)}</h3>
          <Figures charts={own} subject={job} />
        </>
      ))}
    </>
  );
  return [{ heading: 'Trends', content }];
}

/** A list, since it holds links and must wrap on a phone. */
function Runs({ history, reports }: Linked): VNode {
  const items = history.runs.map((run, index) => (
    <li>
      <RunLink history={history} reports={reports} index={index} />{' '}
      <span class="quiet">{plain(factsOf(run))}</span> <span class="doubt">{plain(troubleOf(run))}</span>
    </li>
  ));
  return (
    <details>
      <summary>{plural(items.length, 'run')}, the newest first</summary>
      <ul>{items.reverse()}</ul>
    </details>
  );
}

function factsOf(run: HistoryRun): string {
  const { label, directory, job, provider, startedAt } = run;
  const facts = [
    startedAt,
    job,
    lacksKubernetes(run) ? NO_KUBERNETES : provider,
    directory !== label && `in ${directory}`,
  ];
  return facts.filter(Boolean).join(' · ');
}

function troubleOf({ status, unmeasured }: HistoryRun): string {
  const trouble = [
    status !== 'complete' && status,
    unmeasured.length > 0 && `did not measure ${listOf(unmeasured)}`,
  ];
  return trouble.filter(Boolean).join('; ');
}
