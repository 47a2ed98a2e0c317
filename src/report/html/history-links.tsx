import { posix } from 'node:path';
import type { VNode } from 'preact';
import { distinct } from '../../analysis/grouping.js';
import { runBefore, type History } from '../../analysis/history/history.js';
import { plain } from '../blocks.js';
import { historyNews, type News } from '../history-news.js';

// Each report takes a moment to make, and a history may hold thousands of runs.
const RECENT_RUNS = 100;
const OLDER_RUNS = 100;

/** By the run's position. */
export type Reports = ReadonlyMap<number, Report>;

export interface Report {
  /** From the history's page. */
  path: string;
  /** Those of the run's logs that the history names, and that lie beside the report. */
  logs?: readonly string[];
}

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

export function reportHref(reports: Reports, index: number): string | undefined {
  const report = reports.get(index);
  return report && hrefOf(report.path);
}

export function logHref(reports: Reports, { index, lastIndex = index, log = '' }: News): string | undefined {
  const report = reports.get(lastIndex);
  return report?.logs?.includes(log) ? hrefOf(posix.join(report.path, '..', log)) : undefined;
}

/** Dots before digits are encoded too, since a chart rounds whatever looks like a decimal in its attributes. */
function hrefOf(path: string): string {
  return path
    .split('/')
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
