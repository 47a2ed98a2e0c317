import * as Plot from '@observablehq/plot';
import { distinct, keyOf } from '../../../analysis/grouping.js';
import { jobName, type History, type Point, type Series } from '../../../analysis/history/history.js';
import { caseName, formatValue } from '../../../analysis/wording.js';
import { groupBy } from '../../../base/group-by.js';
import { plain } from '../../blocks.js';
import { mostNotable } from './cases.js';
import { draw, PAGE_WIDTH, PANEL_WIDTH, shorten, valueScale, type Chart, type Drawing } from './chart.js';
import { variantStyle, VERDICT_COLOURS, type VariantStyle } from './palette.js';

const MOST_CHARTS = 60;
const MOST_DOTS = 60;
const CHANGES = {
  worse: { label: 'got worse', colour: VERDICT_COLOURS.worse, glyph: '✗' },
  better: { label: 'got better', colour: VERDICT_COLOURS.better, glyph: '✓' },
};

interface TrendChart extends Chart {
  /** The heading that it stands under. */
  job: string;
}

/** A chart for each gating metric, and for each other one that changed. Variants share a chart; ratios have their own. */
export function trendCharts(history: History): { charts: TrendChart[]; leftOut: number } {
  const changed = ({ changePoints }: Series): boolean => changePoints.length > 0;
  const families = groupBy(history.series, (series) =>
    keyOf(jobName(series), caseName(series), series.metric, series.kind),
  );
  const wanted = [...families.values()].filter((family) =>
    family.some((each) => each.gates || changed(each)),
  );
  const kept = mostNotable(
    wanted,
    MOST_CHARTS,
    (family) => 2 * Number(family[0].gates) + Number(family.some(changed)),
  );
  const variants = distinct(
    history.series.filter(({ kind }) => kind === 'value').map(({ variant }) => variant),
  );
  // A ratio takes its candidate's style.
  const styleOf = ({ variant, kind }: Series): VariantStyle => {
    const index = variants.findIndex((name) =>
      kind === 'value' ? name === variant : variant.startsWith(`${name}/`),
    );
    return variantStyle(variant, Math.max(0, index));
  };
  const charts = [...groupBy(kept, ([first]) => keyOf(jobName(first), caseName(first))).values()]
    .flat()
    .sort((a, b) => Number(b[0].gates) - Number(a[0].gates))
    .map((family) => trendChart(family, history, styleOf));
  return { charts, leftOut: wanted.length - kept.length };
}

function trendChart(
  family: readonly Series[],
  { runs }: History,
  styleOf: (series: Series) => VariantStyle,
): TrendChart {
  const first = family[0]!;
  const { metric, unit, better, kind } = first;
  const points = family.flatMap((series) => series.points);
  const indexes = distinct(points.map(({ index }) => index)).sort((a, b) => a - b);
  const breaks = distinct(family.flatMap((series) => series.breaks.map(({ index }) => index - 0.5)));
  const changes = [
    ...groupBy(
      family.flatMap(({ changePoints }) => changePoints),
      ({ verdict }) => verdict,
    ),
  ].map(([verdict, own]) => ({
    ...CHANGES[verdict],
    at: distinct(own.map(({ index }) => index - 0.5)),
  }));
  const marks = [
    Plot.ruleX(breaks, { strokeDasharray: '3,3', strokeOpacity: 0.7 }),
    changes.map(({ at, colour, glyph }) => [
      Plot.ruleX(at, { stroke: colour, strokeWidth: 1.5 }),
      Plot.text(at, { x: at, text: () => glyph, fill: colour, frameAnchor: 'top', dy: -14, fontSize: 13 }),
    ]),
    family.map((series) => seriesMarks(series, styleOf(series), runs)),
    distinct([indexes[0]!, indexes.at(-1)!]).map((index, end) =>
      Plot.text([shorten(runs[index]!.label, 20)], {
        frameAnchor: end === 0 ? 'bottom-left' : 'bottom-right',
        dy: 18,
      }),
    ),
  ];
  const y = valueScale(
    unit,
    points.map(({ value }) => value),
  );
  const drawAt = (width: number): Drawing =>
    draw({
      width,
      height: 170,
      marginTop: 16,
      marginBottom: 24,
      marginLeft: 62,
      x: { axis: null, inset: 6 },
      y,
      marks,
    });
  return {
    job: jobName(first),
    subject: [first.job, first.workload, first.scenario, metric, kind],
    title: `${caseName(first)} ${metric}${kind === 'ratio' ? ' ratio' : ''}, ${better} is better${first.gates ? '' : ' (does not gate)'}`,
    legend: [...family.map(styleOf), ...changes],
    drawing: drawAt(PAGE_WIDTH / 2),
    narrow: drawAt(PANEL_WIDTH),
  };
}

function seriesMarks(
  { points, breaks, unit }: Series,
  { colour, symbol }: VariantStyle,
  runs: History['runs'],
): Plot.Markish {
  // Runs on unlike setups are not comparable, so no line joins them.
  const stretchOf = (point: Point): number => breaks.findLastIndex(({ index }) => index <= point.index);
  const stretches = [...groupBy(points, stretchOf).values()];
  const dots = points.length <= MOST_DOTS ? points : stretches.filter(({ length }) => length === 1).flat();
  const title = ({ index, value }: Point): string =>
    plain(`${runs[index]!.label}: ${formatValue(value, unit)}`);
  const position = { x: 'index', y: 'value' };
  return [
    Plot.line(points, { ...position, z: stretchOf, stroke: colour, strokeWidth: 1 }),
    // The newest run always gets its shape, which tells the lines apart without colour.
    Plot.dot(distinct([...dots, points.at(-1)!]), { ...position, fill: colour, symbol, r: 2.2, title }),
  ];
}
