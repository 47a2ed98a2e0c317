import * as Plot from '@observablehq/plot';
import type { Analysis } from '../../../analysis/compare.js';
import { distinct } from '../../../analysis/grouping.js';
import type { Sweep } from '../../../analysis/sweep.js';
import { caseName, formatValue } from '../../../analysis/wording.js';
import { groupBy } from '../../../base/group-by.js';
import { plain } from '../../blocks.js';
import {
  CHARACTER_WIDTH,
  draw,
  labelScale,
  marginFor,
  PANEL_WIDTH,
  valueScale,
  type Chart,
} from './chart.js';
import { variantStyle } from './palette.js';

const MOST_CHARTS = 40;
const LONGEST_LABEL = 16;
const MARGIN_LEFT = 62;

/** A curve for each case, with a line for each base. The values stand evenly, in the job's order. */
export function sweepCharts({ sweeps }: Analysis): Chart[] {
  return [...groupBy(sweeps, caseName).values()].slice(0, MOST_CHARTS).flatMap(curveChart);
}

function curveChart(sweeps: readonly Sweep[]): Chart[] {
  const { workload, scenario, metric, unit, better, keys } = sweeps[0]!;
  const labels = distinct(sweeps.flatMap(({ points }) => points.map(({ label }) => label)));
  const lines = sweeps.map(({ base, points }, index) => ({
    ...variantStyle(base ?? metric, index + 1),
    points: points.map(({ label, median, medianInterval, standing }) => ({
      // Bases stand a little apart, so that their intervals do not cover each other.
      x: labels.indexOf(label) + (0.3 * (index - (sweeps.length - 1) / 2)) / sweeps.length,
      y: standing === 'no data' ? NaN : median!,
      low: medianInterval?.[0] ?? NaN,
      high: medianInterval?.[1] ?? NaN,
      standing,
      title: plain(`${label}: ${formatValue(median ?? 0, unit)}, ${standing}`),
    })),
  }));
  const values = lines
    .flatMap(({ points }) => points.flatMap(({ y, low, high }) => (Number.isNaN(y) ? [] : [y, low, high])))
    .filter(Number.isFinite);
  if (values.length === 0) return [];
  const labelWidth = marginFor(labels, LONGEST_LABEL);
  const isUpright = (labelWidth - CHARACTER_WIDTH) * labels.length > PANEL_WIDTH - MARGIN_LEFT - 20;
  const marginBottom = isUpright ? labelWidth : 26;
  const drawing = draw({
    height: 190 + marginBottom,
    marginTop: 8,
    marginBottom,
    marginLeft: MARGIN_LEFT,
    x: {
      ...labelScale(labels, LONGEST_LABEL),
      type: 'linear',
      ticks: [...labels.keys()],
      domain: [-0.5, labels.length - 0.5],
      tickRotate: isUpright ? -90 : 0,
    },
    y: valueScale(unit, values),
    marks: lines.flatMap(({ points, colour, symbol }) => {
      const drawn = points.filter(({ y }) => !Number.isNaN(y));
      const dot = { x: 'x', y: 'y', title: 'title', symbol, stroke: colour, r: 4 };
      return [
        Plot.line(points, { x: 'x', y: 'y', stroke: colour, strokeOpacity: 0.6 }),
        Plot.ruleX(drawn, { x: 'x', y1: 'low', y2: 'high', stroke: colour, strokeWidth: 2 }),
        Plot.dot(drawn, {
          ...dot,
          fill: colour,
          fillOpacity: drawn.map(({ standing }) => Number(standing !== 'worse')),
        }),
      ];
    }),
  });
  return [
    {
      subject: [workload, scenario, 'sweep'],
      title: `${caseName({ workload, scenario })}: ${metric} by ${keys.join(' / ')}, ${better} is better`,
      note: 'Medians with their 95% intervals. A hollow point is worse than the best, as compared within rounds.',
      legend: sweeps.length > 1 ? lines : undefined,
      drawing,
    },
  ];
}
