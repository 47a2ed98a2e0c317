import * as Plot from '@observablehq/plot';
import { distinct, groupBy, keyOf } from '../../../analysis/grouping.js';
import type { History, Point, Series } from '../../../analysis/history/history.js';
import { caseName, formatValue } from '../../../analysis/wording.js';
import { plain } from '../../blocks.js';
import { mostNotable } from './cases.js';
import { draw, shorten, valueScale, type Chart } from './chart.js';
import { VERDICT_COLOURS, variantStyle, type VariantStyle } from './palette.js';

const MOST_CHARTS = 90;
const MOST_DOTS = 60;

export interface TrendChart extends Chart {
  /** The heading that it stands under. */
  job: string;
}

/** A chart for each gating metric, and for each other one that changed. Variants share a chart; ratios have their own. */
export function trendCharts(history: History): { charts: TrendChart[]; leftOut: number } {
  const changed = ({ changePoints }: Series): boolean => changePoints.length > 0;
  const families = groupBy(history.series, (series) =>
    keyOf(jobOf(series), caseName(series), series.metric, series.kind),
  );
  const wanted = [...families.values()].filter((family) =>
    family.some((each) => each.gates || changed(each)),
  );
  const kept = mostNotable(
    wanted,
    MOST_CHARTS,
    (family) => 2 * Number(family[0]!.gates) + Number(family.some(changed)),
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
  const charts = [...groupBy(kept, ([first]) => keyOf(jobOf(first!), caseName(first!))).values()]
    .flat()
    .sort((a, b) => Number(b[0]!.gates) - Number(a[0]!.gates))
    .map((family) => trendChart(family, history, styleOf));
  return { charts, leftOut: wanted.length - kept.length };
}

function jobOf({ job, noKubernetes }: Series): string {
  return noKubernetes ? `${job} (no Kubernetes)` : job;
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
  const ends = distinct([indexes[0]!, indexes.at(-1)!]);
  const breaks = distinct(family.flatMap((series) => series.breaks.map(({ index }) => index - 0.5)));
  const title = ({ index, value }: Point): string =>
    plain(`${runs[index]!.label}: ${formatValue(value, unit)}`);
  const lines = family.flatMap((series) => {
    const { colour, symbol } = styleOf(series);
    const position = { x: 'index', y: 'value' };
    // Runs on unlike setups are not comparable, so no line joins them.
    const stretch = series.points.map(
      ({ index }) => series.breaks.filter((each) => each.index <= index).length,
    );
    const lengths = groupBy(stretch, (number) => number);
    const dots = series.points.filter(
      (_, at) => series.points.length <= MOST_DOTS || lengths.get(stretch[at]!)!.length === 1,
    );
    return [
      Plot.line(series.points, { ...position, z: stretch, stroke: colour, strokeWidth: 1 }),
      Plot.dot(dots, { ...position, fill: colour, symbol, r: 2, title }),
    ];
  });
  const changes = family.flatMap(({ changePoints }) => changePoints);
  const marks = [
    Plot.ruleX(breaks, { strokeDasharray: '3,3', strokeOpacity: 0.7 }),
    ...(['better', 'worse'] as const).flatMap((verdict) => {
      const at = distinct(
        changes.filter((change) => change.verdict === verdict).map(({ index }) => index - 0.5),
      );
      const colour = VERDICT_COLOURS[verdict];
      return [
        Plot.ruleX(at, { stroke: colour, strokeWidth: 1.5 }),
        Plot.text(at, { x: at, text: () => verdict, frameAnchor: 'top', dy: -13, fontSize: 10 }),
      ];
    }),
    ...lines,
    ...ends.map((index, end) =>
      Plot.text([shorten(runs[index]!.label, 20)], {
        frameAnchor: end === 0 ? 'bottom-left' : 'bottom-right',
        dy: 18,
      }),
    ),
  ];
  return {
    job: jobOf(first),
    subject: [first.job, first.workload, first.scenario, metric, kind],
    title: `${caseName(first)} ${metric}${kind === 'ratio' ? ', ratio' : ''}`,
    note: `${better === 'lower' ? 'Lower' : 'Higher'} is better.${first.gates ? '' : ' Does not gate.'}`,
    legend: family.map(styleOf),
    drawing: draw({
      height: 170,
      marginTop: 16,
      marginBottom: 24,
      marginLeft: 62,
      x: { axis: null, inset: 6 },
      y: valueScale(
        unit,
        points.map(({ value }) => value),
      ),
      marks,
    }),
  };
}
