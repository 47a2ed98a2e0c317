import { distinct, keyOf } from '../analysis/grouping.js';
import {
  jobName,
  seriesName,
  type ChangePoint,
  type Drift,
  type History,
  type Series,
} from '../analysis/history/history.js';
import { caseName, formatChange, formatValue, listOf, plural, RELATIVE } from '../analysis/wording.js';
import { groupBy } from '../base/group-by.js';
import type { Text, Tone } from './blocks.js';

/** A step or a drift of one series. */
export interface News extends ChangePoint, Partial<Pick<Drift, 'lastIndex'>> {
  series: Series;
  /** The run or runs at which it happened, as the start of a sentence. */
  when: string;
  /** What happened, as the rest of that sentence. */
  what: string;
  tone: Tone;
}

/** Every step and drift, in the order in which they ended. */
export function historyNews(history: History): News[] {
  const nameOf = seriesNamer(history);
  const label = (index: number): string => history.runs[index]!.label;
  const news = history.series.flatMap((series) =>
    [...series.changePoints, ...series.drifts].map((found: ChangePoint & Partial<Drift>): News => {
      const { index, lastIndex, before, after, change, verdict } = found;
      const levels = `${formatValue(before, series.unit)} → ${formatValue(after, series.unit)}`;
      const verb = lastIndex === undefined ? 'got' : 'drifted and got';
      return {
        ...found,
        series,
        when: lastIndex === undefined ? `At ${label(index)}` : `From ${label(index)} to ${label(lastIndex)}`,
        what: `${nameOf(series)} ${verb} ${verdict}, ${levels} (${formatChange(change, RELATIVE)}).`,
        tone: verdict === 'worse' ? 'bad' : 'good',
      };
    }),
  );
  return news.sort((a, b) => (a.lastIndex ?? a.index) - (b.lastIndex ?? b.index));
}

export function isDrift({ lastIndex }: News): boolean {
  return lastIndex !== undefined;
}

/** When a whole case or variant goes, its gating metric speaks for the others. */
export function stoppedItems(history: History): Text[] {
  const nameOf = seriesNamer(history);
  const owner = (series: Series): string => keyOf(jobName(series), caseName(series), series.variant);
  const end = ({ points }: Series): number => points.at(-1)!.index;
  const stopped = history.series.filter((each) => each.stopped && each.kind === 'value');
  const gone = new Set(stopped.filter(({ gates }) => gates).map(owner));
  const named = stopped.filter((each) => each.gates || !gone.has(owner(each)));
  named.sort((a, b) => end(a) - end(b) || Number(b.gates) - Number(a.gates));
  return [...groupBy(named, end)].map(([index, own]) => ({
    text: `Last measured in ${history.runs[index]!.label}: ${listOf(own.map(nameOf))}.`,
    tone: 'doubt',
  }));
}

/** Names the job only where there are several. */
function seriesNamer({ runs }: History): (series: Series) => string {
  const withJob = distinct(runs.map(({ job }) => job)).length > 1;
  return (series) => seriesName(series, withJob);
}

export function historyTitle({ runs }: History): string {
  const span = runs.length > 1 ? `from ${runs[0]?.label} to ${runs.at(-1)?.label}` : runs[0]?.label;
  return `${plural(runs.length, 'run')}, ${span}`;
}
