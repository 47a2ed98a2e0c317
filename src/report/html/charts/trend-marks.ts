import * as Plot from '@observablehq/plot';
import { extent } from 'simple-statistics';
import { distinct } from '../../../analysis/grouping.js';
import type { ChangePoint, Drift, History, Point, Series } from '../../../analysis/history/history.js';
import { formatChange, RELATIVE } from '../../../analysis/wording.js';
import { groupBy } from '../../../base/group-by.js';
import { medianOf } from '../../../stats/shift.js';
import { plain } from '../../blocks.js';
import { VERDICT_COLOURS, type LegendEntry, type VariantStyle } from './palette.js';
import type { HrefOf } from './trend-runs.js';

const MOST_DOTS = 60;
/** More dashed lines than this would hide the data. */
const MOST_BOLD_BREAKS = 10;
const STEP_GLYPHS = { worse: '✗', better: '✓' };
const DRIFT_GLYPH = '≈';

type Range = [low: number, high: number];

interface Domains {
  runs: readonly number[];
  values: Range;
}

/** Leaves out the odd run that lies so far off that every real change would look flat, unless it is the newest. */
export function valueRange(family: readonly Series[]): Range {
  const [low, high] = extent(
    family
      .flatMap((series) => [...stretchesOf(series).flatMap(runningMedian), series.points.at(-1)!])
      .map(({ value }) => value),
  );
  const room = Math.max(high - low, Math.abs(high) / 2) || Infinity;
  const values = family.flatMap(({ points }) => points.map(({ value }) => value));
  return extent(values.filter((value) => value >= low - room && value <= high + room));
}

/** Runs on unlike setups are not comparable, so no line joins them. */
function stretchesOf({ points }: Series): Point[][] {
  let stretch = 0;
  const numberOf = new Map(
    points.map((point, at) => [point, point.setup === points[at - 1]?.setup ? stretch : ++stretch]),
  );
  return [...groupBy(points, (point) => numberOf.get(point)).values()];
}

function runningMedian(points: readonly Point[]): Point[] {
  const reach = Math.max(2, Math.round(points.length / 100));
  return points.map((point, at) => ({
    ...point,
    value: medianOf(points.slice(Math.max(0, at - reach), at + reach + 1).map(({ value }) => value)),
  }));
}

export function seriesMarks(
  series: Series,
  { colour, symbol }: VariantStyle,
  { runs, values }: Domains,
): Plot.Markish {
  const { points, stopped } = series;
  const stretches = stretchesOf(series);
  const [low, high] = values;
  const crowded = runs.length > MOST_DOTS;
  const dots = crowded ? stretches.filter(({ length }) => length === 1).flat() : points;
  const position = { x: 'index', y: 'value' };
  const lines = (all: readonly Point[][], style: Plot.LineOptions): Plot.Markish =>
    Plot.line(
      all.flatMap((stretch, number) => stretch.map((point) => ({ ...point, number }))),
      { ...position, z: 'number', stroke: colour, ...style },
    );
  const last = points.at(-1)!;
  const roomAfter = last.index < runs[0]! + 0.75 * (runs.at(-1)! - runs[0]!);
  const beside: Plot.TextOptions = roomAfter
    ? { textAnchor: 'start', dx: 6 }
    : { textAnchor: 'end', dx: 8, dy: -10 };
  return [
    lines(stretches, { strokeWidth: 1, strokeOpacity: crowded ? 0.4 : 1 }),
    crowded ? lines(stretches.map(runningMedian), { strokeWidth: 2 }) : [],
    // The newest run always gets its shape, which tells the lines apart without colour.
    Plot.dot(distinct([...dots, last]), { ...position, fill: colour, symbol, r: crowded ? 3 : 2.2 }),
    Plot.dot(
      points.filter(({ value }) => value < low || value > high),
      { ...position, stroke: colour, r: 4 },
    ),
    stopped ? Plot.text([last], { ...position, text: () => 'stopped', ...beside }) : [],
  ];
}

export function breakMarks(family: readonly Series[]): Plot.Markish {
  const at = distinct(family.flatMap(({ breaks }) => breaks.map(({ index }) => index - 0.5)));
  return Plot.ruleX(at, { strokeDasharray: '3,3', strokeOpacity: at.length > MOST_BOLD_BREAKS ? 0.12 : 0.7 });
}

/** Each leads to the report of the run that it ends at, and its tooltip says what differed. */
export function changeMarks(family: readonly Series[], runs: History['runs'], hrefOf: HrefOf): Plot.Markish {
  const steps = family.flatMap(({ changePoints }) => changePoints);
  const drifts = family.flatMap((series) => series.drifts);
  const colour = ({ verdict }: ChangePoint): string => VERDICT_COLOURS[verdict];
  const end = ({ index, lastIndex }: ChangePoint & Partial<Drift>): number => lastIndex ?? index;
  const link = {
    href: (change: ChangePoint) => hrefOf(end(change)),
    title: (change: ChangePoint) =>
      [`${runs[end(change)]!.label}: ${formatChange(change.change, RELATIVE)}`, ...change.differences]
        .map(plain)
        .join('\n'),
  };
  const glyph = { ...link, fill: colour, frameAnchor: 'top', dy: -17, fontSize: 16 } as const;
  const edge = ({ index }: ChangePoint): number => index - 0.5;
  return [
    Plot.rectX(drifts, {
      x1: 'index',
      x2: 'lastIndex',
      fill: colour,
      fillOpacity: 0.1 / family.length,
      pointerEvents: 'none',
    }),
    Plot.text(drifts, {
      ...glyph,
      x: ({ index, lastIndex }: Drift) => (index + lastIndex) / 2,
      text: () => DRIFT_GLYPH,
    }),
    Plot.ruleX(steps, { x: edge, stroke: colour, strokeWidth: 1.5 }),
    // Unseen and wide, so that a click near the line counts.
    Plot.ruleX(steps, { ...link, x: edge, strokeWidth: 12, strokeOpacity: 0 }),
    Plot.text(steps, { ...glyph, x: edge, text: ({ verdict }: ChangePoint) => STEP_GLYPHS[verdict] }),
  ];
}

export function changeLegend(family: readonly Series[]): LegendEntry[] {
  const verdicts = (kind: 'changePoints' | 'drifts'): ChangePoint['verdict'][] =>
    distinct(family.flatMap((series) => series[kind].map(({ verdict }) => verdict)));
  const entry = (verdict: ChangePoint['verdict'], verb: string, glyph: string): LegendEntry => ({
    label: `${verb} ${verdict}`,
    colour: VERDICT_COLOURS[verdict],
    glyph,
  });
  return [
    ...verdicts('changePoints').map((verdict) => entry(verdict, 'got', STEP_GLYPHS[verdict])),
    ...verdicts('drifts').map((verdict) => entry(verdict, 'drifted and got', DRIFT_GLYPH)),
  ];
}
