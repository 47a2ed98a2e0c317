import { distinct, keyOf } from '../../../analysis/grouping.js';
import { jobName, sharesJob, type History, type Series } from '../../../analysis/history/history.js';
import { caseName } from '../../../analysis/wording.js';
import { groupBy } from '../../../base/group-by.js';
import { mostNotable } from './cases.js';
import { draw, PAGE_WIDTH, PANEL_WIDTH, valueScale, type Chart, type Drawing } from './chart.js';
import { variantStyle, type LegendEntry, type VariantStyle } from './palette.js';
import { runLabelMarks, runTargetMarks, type HrefOf } from './trend-runs.js';
import { breakMarks, changeLegend, changeMarks, seriesMarks, valueRange } from './trend-marks.js';

const MOST_CHARTS = 60;
const MARGINS = { marginTop: 20, marginBottom: 24, marginLeft: 62, marginRight: 12 };

interface TrendChart extends Chart {
  /** The heading that it stands under. */
  job: string;
}

/** A chart for each gating metric, and for each other one that changed. Variants share a chart; ratios have their own. */
export function trendCharts(history: History, hrefOf: HrefOf): { charts: TrendChart[]; leftOut: number } {
  const changed = ({ changePoints, drifts }: Series): boolean => changePoints.length + drifts.length > 0;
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
    .map((family) => trendChart(family, history, styleOf, hrefOf));
  return { charts, leftOut: wanted.length - kept.length };
}

function trendChart(
  family: readonly Series[],
  { runs }: History,
  styleOf: (series: Series) => VariantStyle,
  hrefOf: HrefOf,
): TrendChart {
  const first = family[0]!;
  const { metric, unit, better, kind } = first;
  // The axis goes on to the job's newest run, so that a series which has stopped ends short of it.
  const start = Math.min(...family.map(({ points }) => points[0]!.index));
  const indexes = [...runs.keys()].filter((index) => index >= start && sharesJob(runs[index]!, first));
  const range = valueRange(family);
  const clipped = family.some(({ points }) =>
    points.some(({ value }) => value < range[0] || value > range[1]),
  );
  const drawAt = (width: number): Drawing =>
    draw({
      width,
      height: 180,
      ...MARGINS,
      x: { axis: null, domain: [start - 0.5, indexes.at(-1)! + 0.5], inset: 4 },
      y: { ...valueScale(unit, range), clamp: true },
      marks: [
        breakMarks(family),
        family.map((series) => seriesMarks(series, styleOf(series), { runs: indexes, values: range })),
        runLabelMarks(indexes, runs, width - MARGINS.marginLeft - MARGINS.marginRight),
        // A finger cannot pick one run among many, so a phone gets only the changes to tap.
        width > PANEL_WIDTH ? runTargetMarks(family, runs, hrefOf) : [],
        changeMarks(family, runs, hrefOf),
      ],
    });
  const legendOf = (series: Series): LegendEntry => {
    const end = series.stopped ? `, stopped after ${runs[series.points.at(-1)!.index]!.label}` : '';
    return { ...styleOf(series), label: series.variant + end };
  };
  return {
    job: jobName(first),
    subject: [first.job, first.workload, first.scenario, metric, kind],
    title: `${caseName(first)} ${metric}${kind === 'ratio' ? ' ratio' : ''}, ${better} is better${first.gates ? '' : ' (does not gate)'}`,
    note: clipped ? 'A ring at the edge is a run that lies beyond the scale.' : undefined,
    legend: [...family.map(legendOf), ...changeLegend(family)],
    drawing: drawAt(PAGE_WIDTH / 2),
    narrow: drawAt(PANEL_WIDTH),
  };
}
