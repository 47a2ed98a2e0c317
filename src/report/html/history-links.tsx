import type { VNode } from 'preact';
import { distinct } from '../../analysis/grouping.js';
import { runBefore, type History } from '../../analysis/history/history.js';
import { plain } from '../blocks.js';
import { historyNews, type News } from '../history-news.js';

// Each report takes a moment to make, and a history may hold thousands of runs.
const RECENT_RUNS = 100;
const OLDER_RUNS = 100;

/** The path from the page to a run's report, by the run's position. */
export type Reports = ReadonlyMap<number, string>;

/** The newest runs, and older ones at which something changed, gating metrics first. */
export function runsToLink(history: History): number[] {
  const firstRecent = Math.max(0, history.runs.length - RECENT_RUNS);
  const older = historyNews(history)
    .reverse()
    .sort((a, b) => Number(b.series.gates) - Number(a.series.gates))
    .flatMap(runsAround)
    .filter((index) => index < firstRecent);
  return [...distinct(older).slice(0, OLDER_RUNS), ...[...history.runs.keys()].slice(firstRecent)];
}

/** The two runs between which a step or a drift happened. */
export function runsAround({ series, index, lastIndex }: News): [from: number, to: number] {
  return lastIndex === undefined ? [runBefore(series, index)!, index] : [index, lastIndex];
}

/** Dots before digits are encoded too, since a chart rounds whatever looks like a decimal in its attributes. */
export function reportHref(reports: Reports, index: number): string | undefined {
  return reports
    .get(index)
    ?.split('/')
    .map(encodeURIComponent)
    .join('/')
    .replace(/\.(?=\d)/g, '%2E');
}

export function RunLink({
  history,
  reports,
  index,
}: {
  history: History;
  reports: Reports;
  index: number;
}): VNode {
  const label = plain(history.runs[index]!.label);
  return reports.has(index) ? <a href={reportHref(reports, index)}>{label}</a> : <>{label}</>;
}
