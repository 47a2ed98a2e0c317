import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { formatValue } from '../../../analysis/wording.js';
import { plain } from '../../blocks.js';
import { shortenApart } from './labels.js';
import type { LegendEntry } from './palette.js';

export { shorten } from './labels.js';

/** Fits a phone, so that a chart's text never shrinks. Wider screens set several side by side. */
export const PANEL_WIDTH = 350;
export const PAGE_WIDTH = 1080;
export const CHARACTER_WIDTH = 6.4;

/** Title, note and legend stay outside the drawing, because a page and an SVG file lay them out differently. */
export interface Chart {
  /** What its file is named after. */
  subject: string[];
  title: string;
  note?: string;
  legend?: LegendEntry[];
  drawing: Drawing;
  /** Replaces a drawing wider than a panel on small screens. */
  narrow?: Drawing;
}

export interface Drawing {
  svg: string;
  width: number;
  height: number;
}

const { document } = parseHTML('<html></html>');

/** Users' text may go into labels and tooltips, which are escaped, but never into an attribute. */
export function draw(options: Plot.PlotOptions & { height: number }): Drawing {
  const { width = PANEL_WIDTH, height } = options;
  const svg = Plot.plot({
    document,
    className: 'plot',
    color: { type: 'identity' },
    symbol: { type: 'identity' },
    ...options,
    width,
  });
  svg.setAttribute('font-size', '11');
  svg.querySelector('style')?.remove();
  // Coordinates come with 14 decimals, which would double the size of the page.
  const text = svg.outerHTML.replace(/<[^>]+>/g, (tag) => tag.replace(/(\.\d\d)\d+/g, '$1'));
  return { svg: text, width, height };
}

/** A scale for measured values, whose ticks carry the unit. */
export function valueScale(unit: string, values: readonly number[]): Plot.ScaleOptions {
  const low = values.reduce((least, value) => Math.min(least, value));
  const high = values.reduce((most, value) => Math.max(most, value));
  // Ticks have three digits, so a narrower range would label them all alike.
  const padding = Math.max(0, 0.05 * Math.abs(high) - (high - low)) / 2 || (high === low ? 1 : 0);
  return {
    type: 'linear',
    domain: [low === 0 ? 0 : low - padding, high + padding],
    label: null,
    grid: true,
    ticks: 4,
    tickSize: 0,
    inset: 8,
    tickFormat: (value: number) => tickText(value, unit),
  };
}

/** A long unit would make ticks collide. The chart's title names the metric in any case. */
export function tickText(value: number, unit: string): string {
  return plain(formatValue(value, unit.length <= 2 || unit === 'bytes' ? unit : ''));
}

/** A scale with one row or column for each label. It is keyed by position, since shortened labels can be alike. */
export function labelScale(labels: readonly string[], longest: number): Plot.ScaleOptions {
  const shown = shortenApart(labels, longest);
  return {
    domain: labels.map((_, index) => index),
    label: null,
    tickSize: 0,
    tickFormat: (index: number) => shown[index]!,
  };
}

export function marginFor(labels: readonly string[], longest: number): number {
  return Math.ceil(
    14 + CHARACTER_WIDTH * Math.max(...shortenApart(labels, longest).map(({ length }) => length)),
  );
}
