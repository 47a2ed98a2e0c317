import * as Plot from '@observablehq/plot';
import { notability } from '../../../analysis/clear-changes.js';
import type { Analysis, Comparison } from '../../../analysis/compare.js';
import { caseName, formatChange, formatThreshold } from '../../../analysis/wording.js';
import { groupBy } from '../../../base/group-by.js';
import { mostNotable } from './cases.js';
import { draw, marginFor, PAGE_WIDTH, PANEL_WIDTH, type Chart, type Drawing } from './chart.js';
import { shortenApart } from './labels.js';
import { VERDICT_COLOURS } from './palette.js';

const MOST_ROWS = 60;
const LONGEST_NAME = 30;

/** The gating comparisons on one axis. Those on an absolute scale have none in common, and stay in the table. */
export function effectsChart({ comparisons, pairs }: Analysis): Chart[] {
  const gating = comparisons.filter((comparison) => comparison.gating);
  const drawable = gating.filter(({ scale, change }) => scale === 'relative' && change !== null);
  const rows = [...groupBy(mostNotable(drawable, MOST_ROWS, notability), caseName).values()].flat();
  if (rows.length === 0) return [];
  const labelsUpTo = (longest: number, whole: number): string[] => {
    const parts = [
      rows.map(caseName),
      rows.map(({ candidate }) => (pairs.length > 1 ? candidate : '')),
      rows.map(({ primary, metric }) => (pairs.length === 1 || !primary ? metric : '')),
    ].map((names) => shortenApart(names, longest));
    const labels = rows.map((_, row) =>
      parts
        .map((names) => names[row])
        .filter(Boolean)
        .join(' · '),
    );
    return shortenApart(labels, whole);
  };
  const omitted = rows.length < gating.length ? ` Shows ${rows.length} of ${gating.length} comparisons.` : '';
  return [
    {
      subject: ['effects'],
      title: `Change against ${rows[0]!.baseline}`,
      note: `Lines are 95% intervals, not adjusted, on a logarithmic scale. A change inside the shaded threshold does not count.${omitted}`,
      drawing: drawEffects(rows, labelsUpTo(LONGEST_NAME, 2 * LONGEST_NAME), false),
      narrow: drawEffects(rows, labelsUpTo(LONGEST_NAME - 8, 35), true),
    },
  ];
}

function drawEffects(
  comparisons: readonly Comparison[],
  labels: readonly string[],
  narrow: boolean,
): Drawing {
  // Ratios on a logarithmic axis, so that half and double are equally far from no change.
  const rows = comparisons.map((comparison, row) => {
    const { change, interval, threshold, verdict } = comparison;
    const [low, high] = interval ?? [change!, change!];
    return {
      y: narrow ? row + 0.2 : row,
      top: narrow ? row : row - 0.5,
      bottom: narrow ? row + 0.4 : row + 0.5,
      ratio: 1 + change!,
      low: 1 + low,
      high: 1 + high,
      least: Math.max(0.1, 1 - threshold),
      most: 1 + threshold,
      colour: VERDICT_COLOURS[verdict],
      label: labels[row]!,
      result: `${formatChange(change, comparison)} ${verdict}`,
    };
  });
  const low = Math.min(0.97, ...rows.flatMap((row) => [row.low, row.least]));
  const high = Math.max(1.03, ...rows.flatMap((row) => [row.high, row.most]));
  const text = { y: 'y', dy: narrow ? -15 : 0, fontSize: narrow ? 11 : 13 };
  const inward = narrow ? (['start', 'end'] as const) : (['end', 'start'] as const);
  const ticks = ratioTicks(low, high, narrow ? 5 : 10);
  return draw({
    width: narrow ? PANEL_WIDTH : PAGE_WIDTH,
    height: rows.length * (narrow ? 38 : 26) + 30,
    marginTop: 4,
    marginBottom: 26,
    marginLeft: narrow ? 4 : 1.15 * marginFor(labels, 2 * LONGEST_NAME),
    marginRight: narrow ? 4 : 160,
    x: {
      type: 'log',
      domain: [low, high],
      inset: 20,
    },
    y: { axis: null, domain: [rows.length - 0.5, -0.5] },
    marks: [
      // As `text`: a logarithmic scale drops the labels of a `tickFormat` that it finds too close.
      Plot.axisX(ticks, {
        label: null,
        tickSize: 0,
        text: (ratio: number) => (ratio > 1 ? '+' : '') + formatThreshold(ratio - 1),
      }),
      narrow ? null : Plot.gridX(ticks),
      Plot.ruleY(rows, { y: 'y', strokeOpacity: 0.1 }),
      Plot.rect(rows, {
        x1: 'least',
        x2: 'most',
        y1: 'top',
        y2: 'bottom',
        fill: 'currentColor',
        fillOpacity: 0.1,
      }),
      Plot.ruleX(rows, { x: 1, y1: 'top', y2: 'bottom', strokeOpacity: 0.6 }),
      Plot.ruleY(rows, { y: 'y', x1: 'low', x2: 'high', stroke: 'colour', strokeWidth: 2.5 }),
      Plot.dot(rows, { x: 'ratio', y: 'y', fill: 'colour', r: 4 }),
      Plot.text(rows, {
        ...text,
        text: 'label',
        frameAnchor: 'left',
        textAnchor: inward[0],
        dx: narrow ? 0 : -10,
      }),
      Plot.text(rows, {
        ...text,
        text: 'result',
        frameAnchor: 'right',
        textAnchor: inward[1],
        dx: narrow ? 0 : 10,
      }),
    ],
  });
}

/** Round percentages, outwards from no change, that stand far enough apart. */
function ratioTicks(low: number, high: number, most: number): number[] {
  const gap = Math.log(high / low) / (1.3 * most);
  const falls = [2, 5, 10, 20, 30, 40, 50, 60, 75, 90, 95, 99].map((percent) => -percent);
  const rises = [2, 5, 10, 20, 30, 50, 100, 200, 400, 900, 1900, 9900];
  const ticks = [1];
  for (const ratio of [...falls, ...rises].map((percent) => 1 + percent / 100)) {
    const isApart = ticks.every((tick) => Math.abs(Math.log(ratio / tick)) >= gap);
    if (isApart && ratio >= low && ratio <= high) ticks.push(ratio);
  }
  return ticks;
}
