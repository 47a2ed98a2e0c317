import * as Plot from '@observablehq/plot';
import { formatValue } from '../../../analysis/wording.js';
import { boxOf } from '../../../stats/box.js';
import { plain } from '../../blocks.js';
import type { CaseData, TrialPoint, VariantData } from './cases.js';
import { draw, labelScale, marginFor, PANEL_WIDTH, valueScale, type Chart } from './chart.js';

const LONGEST_NAME = 18;
const TICK_SPACING = 85;
const GOLDEN_RATIO = 0.618034;

/** The boxes come from every valid trial, also when only some are drawn as points. */
export function boxChart(data: CaseData): Chart {
  const { variants, metric, unit, better } = data;
  const names = variants.map(({ label }) => label);
  const rowHeight = Math.max(26, Math.min(60, 130 / variants.length));
  const marks = variants.flatMap((variant, row) => {
    if (variant.values.length === 0) {
      return Plot.text(['no valid trial'], { y: () => row, frameAnchor: 'middle', fillOpacity: 0.7 });
    }
    const { low, q1, median, q3, high } = boxOf(variant.values);
    const stroke = variant.colour;
    const box = { y1: row - 0.3, y2: row + 0.3 };
    return [
      Plot.ruleY([row], { x1: low, x2: q1, stroke }),
      Plot.ruleY([row], { x1: q3, x2: high, stroke }),
      Plot.rect([row], { ...box, x1: q1, x2: q3, stroke, fill: stroke, fillOpacity: 0.12 }),
      Plot.dot(variant.points, {
        ...dotStyle(variant, data),
        x: 'value',
        y: (_, index) => row + 0.5 * (((index * GOLDEN_RATIO + 0.5) % 1) - 0.5),
      }),
      Plot.ruleX([median], { ...box, strokeWidth: 1.5, pointerEvents: 'none' }),
    ];
  });
  const rows = labelScale(names, LONGEST_NAME);
  const marginLeft = marginFor(names, LONGEST_NAME);
  return {
    subject: [data.workload, data.scenario, 'box'],
    title: `${metric}, ${better} is better`,
    note: `Median, quartiles and ${drawnTrials(data) ?? 'every valid trial'}.`,
    drawing: draw({
      height: Math.round(rowHeight * variants.length) + 30,
      marginTop: 4,
      marginBottom: 26,
      marginLeft,
      marginRight: 24,
      x: { ...valueScale(unit, allValues(data)), ticks: (PANEL_WIDTH - marginLeft) / TICK_SPACING },
      y: { ...rows, type: 'linear', ticks: [...names.keys()], domain: [names.length - 0.5, -0.5] },
      marks,
    }),
  };
}

export function timeOrderChart(data: CaseData): Chart {
  const { variants, metric, unit } = data;
  const drawn = drawnTrials(data);
  return {
    subject: [data.workload, data.scenario, 'order'],
    title: `${metric} in time order`,
    note: `By trial number. A shared slope is drift of the machine.${drawn ? ` Shows ${drawn}.` : ''}`,
    legend: variants,
    drawing: draw({
      height: Math.max(160, Math.min(260, 26 * variants.length + 30)),
      marginTop: 8,
      marginBottom: 26,
      marginLeft: 62,
      x: { label: null, ticks: 5, inset: 8, tickSize: 0, tickFormat: wholeNumber },
      y: valueScale(unit, allValues(data)),
      marks: variants.flatMap((variant) => [
        Plot.line(variant.points, {
          x: 'position',
          y: 'value',
          stroke: variant.colour,
          strokeWidth: 1,
          strokeOpacity: 0.4,
          pointerEvents: 'none',
        }),
        Plot.dot(variant.points, { ...dotStyle(variant, data), x: 'position', y: 'value' }),
      ]),
    }),
  };
}

function dotStyle({ colour, symbol, points }: VariantData, { unit }: CaseData): Plot.DotOptions {
  return {
    fill: colour,
    fillOpacity: 0.85,
    symbol,
    r: points.length > 50 ? 1.6 : 2.6,
    // An unseen rim makes a small point easier to hit.
    stroke: 'transparent',
    strokeWidth: 5,
    href: 'href',
    title: ({ round, position, value }: TrialPoint) =>
      `${round === undefined ? '' : `round ${round}, `}trial ${position}: ${plain(formatValue(value, unit))}`,
  };
}

function allValues({ variants }: CaseData): number[] {
  return variants.flatMap(({ values }) => values);
}

/** Undefined when all are drawn. */
function drawnTrials(data: CaseData): string | undefined {
  const drawn = data.variants.flatMap(({ points }) => points).length;
  const { length } = allValues(data);
  return drawn < length ? `${drawn} of ${length} valid trials, the extremes included` : undefined;
}

function wholeNumber(tick: number): string {
  return Number.isInteger(tick) ? String(tick) : '';
}
