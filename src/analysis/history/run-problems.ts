import { formatDuration } from '../../base/duration.js';
import { listOf, plural } from '../wording.js';
import { seriesName, sharesJob, type History } from './history.js';

const DAY_MS = 86_400_000;

/** Why the newest run cannot speak for tonight. */
export function runProblems({ runs, skipped }: History): string[] {
  const { status, unmeasured } = runs.at(-1)!;
  const doubtful = skipped.filter(({ mayBeNewest }) => mayBeNewest).map(({ directory }) => directory);
  return [
    status !== 'complete' && `The newest run is ${status}.`,
    unmeasured.length > 0 && `The newest run has too few valid trials of ${listOf(unmeasured)}.`,
    doubtful.length > 0 &&
      `${listOf(doubtful)} could not be read, and may be the newest. Repair or remove it.`,
  ].filter((problem) => problem !== false);
}

/** A series fails the check on the night that it goes. After that it is only listed as stopped. */
export function vanishedSeries({ runs, series }: History): string[] {
  const newest = runs.at(-1)!;
  const earlier = runs.slice(0, -1);
  const gone = series
    .filter((each) => each.gates && each.kind === 'value' && each.stopped && sharesJob(newest, each))
    .filter((each) => each.points.at(-1)?.index === earlier.findLastIndex((run) => sharesJob(run, each)))
    // One that the job still has, and that only failed, is a problem of the run already.
    .filter((each) => !newest.unmeasured.includes(seriesName({ ...each, noKubernetes: false })))
    .map((each) => seriesName(each));
  return gone.length > 0 ? [`The newest run lacks ${listOf(gone)}, which the run before had.`] : [];
}

export function ageProblems({ runs }: History, maxAgeMs: number | undefined): string[] {
  if (maxAgeMs === undefined) return [];
  const { label, startedAt } = runs.at(-1)!;
  // An imported run has no start, but its label is often a date.
  const start = Date.parse(startedAt ?? /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?$/.exec(label)?.[0] ?? '');
  if (Number.isNaN(start)) return [`The newest run, ${label}, has no start time, so its age is unknown.`];
  const ageMs = Date.now() - start;
  if (ageMs <= maxAgeMs) return [];
  return [
    `Runs have stopped coming: the newest, ${label}, started ${formatAge(ageMs)} ago, and --max-age is ${formatAge(maxAgeMs)}.`,
  ];
}

function formatAge(ms: number): string {
  return ms < DAY_MS ? formatDuration(ms) : plural(Number((ms / DAY_MS).toFixed(1)), 'day');
}
