import type { VNode } from 'preact';
import { distinct, keyOf } from '../../analysis/grouping.js';
import type { History } from '../../analysis/history/history.js';
import { plural } from '../../analysis/wording.js';
import { groupBy } from '../../base/group-by.js';
import { plain } from '../blocks.js';
import { isDrift, type News } from '../history-news.js';
import { logHref, reportHref, RunLink, runsAround, type Reports } from './history-links.js';

const MOST_GROUPS = 50;

interface Props {
  history: History;
  reports: Reports;
  news: readonly News[];
}

/** What changed, newest first, with all that happened between the same two runs kept together. */
export function Changes({ news, ...links }: Props): VNode {
  const groups = [...groupBy(news, (each) => keyOf(...runsAround(each), isDrift(each))).values()].reverse();
  return (
    <>
      {groups.slice(0, MOST_GROUPS).map((group) => (
        <Change {...links} news={group} />
      ))}
      {groups.length > MOST_GROUPS && (
        <p class="quiet">
          Not shown: {plural(groups.length - MOST_GROUPS, 'earlier change')}, which --format json lists.
        </p>
      )}
    </>
  );
}

function Change({ news, ...links }: Props): VNode {
  const first = news[0]!;
  const [from, to] = runsAround(first);
  const differences = distinct(news.flatMap((each) => each.differences));
  const href = reportHref(links.reports, to);
  return (
    <article>
      <h3>{plain(first.when)}</h3>
      <ul>
        {news.map((each) => {
          const log = logHref(links.reports, each);
          return (
            <li class={each.tone}>
              {plain(each.what)} {log && <a href={log}>Log of a typical trial</a>}
            </li>
          );
        })}
      </ul>
      <p>
        {differences.length > 0 ? 'What differed from ' : 'No recorded version or setting differed from '}
        <RunLink {...links} index={from} />
        {differences.length > 0 ? `: ${plain(differences.join('; '))}.` : '.'}
      </p>
      {href && (
        <p>
          <a href={href}>Open the report of {plain(links.history.runs[to]!.label)}</a>
        </p>
      )}
    </article>
  );
}
