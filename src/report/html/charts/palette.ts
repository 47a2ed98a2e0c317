import type { SymbolName } from '@observablehq/plot';
import type { Verdict } from '../../../analysis/compare.js';

/**
 * After Okabe and Ito's colour-blind safe set, in tones that show on white and on near-black.
 * Green comes last: to a deuteranope it is close to the baseline's grey.
 */
export const COLOURS = {
  grey: '#858c96',
  blue: '#1c7cc4',
  orange: '#e69f00',
  ink: 'currentColor',
  sky: '#56b4e9',
  vermilion: '#d55e00',
  green: '#009e73',
} as const;

export const VERDICT_COLOURS: Record<Verdict, string> = {
  worse: COLOURS.vermilion,
  better: COLOURS.blue,
  same: COLOURS.ink,
  inconclusive: COLOURS.grey,
};

export interface LegendEntry {
  label: string;
  colour: string;
  glyph: string;
}

/** Colour never stands alone: each variant has a shape too. */
export interface VariantStyle extends LegendEntry {
  symbol: SymbolName;
}

const SHAPES: [SymbolName, string][] = [
  ['circle', '●'],
  ['square', '■'],
  ['triangle', '▲'],
  ['diamond', '◆'],
  ['cross', '✚'],
  ['star', '★'],
];

/** The baseline, at index 0, is grey. Seven colours and six shapes give 42 distinct styles. */
export function variantStyle(label: string, index: number): VariantStyle {
  const colours = Object.values(COLOURS);
  const [symbol, glyph] = SHAPES[index % SHAPES.length]!;
  return { label, colour: colours[index % colours.length]!, symbol, glyph };
}
