import * as Plot from '@observablehq/plot';
import { FACTORS } from '../../../analysis/explanation.js';
import { distinct } from '../../../analysis/grouping.js';
import { metricOf } from '../../../analysis/summary.js';
import { caseName, formatMedian } from '../../../analysis/wording.js';
import { plain } from '../../blocks.js';
import type { CaseData } from './cases.js';
import { draw, labelScale, marginFor, tickText, valueScale, type Chart } from './chart.js';

const TIMES = FACTORS.filter(({ metric }) => /^(wall|cpu|runqueue_wait|throttled|steal)_s$/.test(metric));
const PERCENTILE = /^(?<family>.*_)?(?<rank>p\d{2,4}|max)_(?<unit>[^_]+)$/;
const BAR_HEIGHT = 12;

/** Bars side by side, never stacked: the times overlap. */
export function timesChart({ workload, scenario, variants }: CaseData): Chart[] {
  const read = TIMES.filter(({ metric }) => variants.some(({ summary }) => metricOf(summary, metric)));
  const zero = read.filter(({ metric }) =>
    variants.every(({ summary }) => formatMedian(metricOf(summary, metric)) === '0'),
  );
  const times = read.filter((time) => !zero.includes(time));
  if (times.length < 2) return [];
  const bars = times.flatMap(({ metric }, group) =>
    variants.map(({ summary, colour, glyph }, row) => {
      const measured = metricOf(summary, metric);
      return {
        group,
        row,
        colour,
        seconds: measured?.median ?? 0,
        glyph,
        text: plain(formatMedian(measured)),
      };
    }),
  );
  const labels = times.map(({ label }) => label);
  const position = { x: 'seconds', y: 'row', fy: 'group' };
  const drawing = draw({
    height: Math.max(130, times.length * (variants.length * BAR_HEIGHT + 8)),
    marginTop: 2,
    marginBottom: 2,
    marginLeft: marginFor(labels, 20) - 6,
    marginRight: 70,
    x: { axis: null, domain: [0, Math.max(...bars.map(({ seconds }) => seconds)) || 1] },
    y: { axis: null, padding: 0.2 },
    fy: { ...labelScale(labels, 20), axis: 'left', paddingInner: 0.6 / (variants.length + 0.6) },
    marks: [
      Plot.barX(bars, { ...position, fill: 'colour' }),
      Plot.ruleX([0], { strokeOpacity: 0.3 }),
      Plot.text(bars, { ...position, text: 'glyph', fill: 'colour', dx: 8, fontSize: 9 }),
      Plot.text(bars, { ...position, text: 'text', textAnchor: 'start', dx: 15, fontSize: 10 }),
    ],
  });
  return [
    {
      subject: [workload, scenario, 'times'],
      title: 'Where the time went',
      note: 'Medians, where not 0. They overlap, and do not add up.',
      legend: variants,
      drawing,
    },
  ];
}

/** For metrics named like p50_ms, p999_ms and pod_start_max_ms: one chart for each family of them. */
export function percentileCharts({ workload, scenario, variants }: CaseData): Chart[] {
  const points = variants.flatMap((variant) =>
    variant.summary.metrics.flatMap(({ metric, median, unit }) => {
      const parts = PERCENTILE.exec(metric)?.groups;
      if (!parts) return [];
      const family = `${parts.family ?? ''}*_${parts.unit}`;
      return { variant, family, unit, median, percent: percentOf(parts.rank!) };
    }),
  );
  return distinct(points.map(({ family }) => family)).flatMap((family) => {
    const own = points.filter((point) => point.family === family).sort((a, b) => a.percent - b.percent);
    const percents = distinct(own.map(({ percent }) => percent));
    if (percents.length < 2) return [];
    const { unit } = own[0]!;
    const medians = own.map(({ median }) => median);
    const [low, high] = [Math.min(...medians), Math.max(...medians)];
    const logarithmic = low > 0 && high / low > 30;
    const position = { x: 'percent', y: 'median' };
    const drawing = draw({
      height: 160,
      marginTop: 8,
      marginBottom: 26,
      marginLeft: 62,
      x: { type: 'point', domain: percents, label: null, tickSize: 0, padding: 0.3, tickFormat: rankName },
      y: { ...valueScale(unit, medians), ...(logarithmic && { type: 'log', ticks: decades(low, high) }) },
      marks: variants.flatMap((variant) => {
        const line = own.filter((point) => point.variant === variant);
        const title = line.map(({ percent, median }) => `${rankName(percent)}: ${tickText(median, unit)}`);
        return [
          Plot.line(line, { ...position, stroke: variant.colour }),
          Plot.dot(line, { ...position, title, fill: variant.colour, symbol: variant.symbol }),
        ];
      }),
    });
    const name = family.replace(/_?\*.*/, '');
    return {
      subject: [workload, scenario, name, 'percentiles'],
      title: `${caseName({ workload, scenario })}: ${name || 'latency'} percentiles`,
      note: `Each is the median over trials.${logarithmic ? ' The scale is logarithmic.' : ''}`,
      legend: variants,
      drawing,
    };
  });
}

/** p999 is the 99.9th percentile. */
function percentOf(rank: string): number {
  return rank === 'max' || rank === 'p100' ? 100 : Number(`${rank.slice(1, 3)}.${rank.slice(3)}`);
}

function rankName(percent: number): string {
  return percent === 100 ? 'max' : `p${percent}`;
}

function decades(low: number, high: number): number[] {
  const first = Math.ceil(Math.log10(low));
  return Array.from({ length: Math.floor(Math.log10(high)) - first + 1 }, (_, step) => 10 ** (first + step));
}
