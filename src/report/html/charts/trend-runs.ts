import * as Plot from '@observablehq/plot';
import { distinct } from '../../../analysis/grouping.js';
import type { History, Series } from '../../../analysis/history/history.js';
import { formatValue } from '../../../analysis/wording.js';
import { groupBy } from '../../../base/group-by.js';
import { plain } from '../../blocks.js';
import { CHARACTER_WIDTH, shorten } from './chart.js';

/** Where a run's report is, by the run's position. */
export type HrefOf = (index: number) => string | undefined;

const LONGEST_LABEL = 18;
const MOST_LABELS = 6;
/** Beyond this a run is narrower than two pixels, which no pointer can pick. */
const MOST_TARGETS = 230;

/** As many runs' labels as fit along the axis, from the first to the last. */
export function runLabelMarks(
  indexes: readonly number[],
  runs: History['runs'],
  width: number,
): Plot.Markish {
  const labels = distinguish(indexes.map((index) => plain(runs[index]!.label)));
  const labelWidth = CHARACTER_WIDTH * labels.reduce((most, { length }) => Math.max(most, length), 1);
  const [first, last] = [indexes[0]!, indexes.at(-1)!];
  // The labels at the ends reach inwards by their whole width, and their neighbours by half.
  const gap = 1.5 * labelWidth + 12;
  const xOf = (index: number): number => (width * (index - first + 0.5)) / (last - first + 1);
  const shown = [0];
  for (const [at, index] of indexes.entries()) {
    const room = Math.min(xOf(index) - xOf(indexes[shown.at(-1)!]!), xOf(last) - xOf(index));
    if (room >= Math.max(gap, width / MOST_LABELS)) shown.push(at);
  }
  const inner = shown.slice(1);
  const ends = distinct([0, indexes.length - 1]);
  const x = (at: number): number => indexes[at]!;
  return [
    Plot.text([...ends, ...inner], { x, text: () => '╵', frameAnchor: 'bottom', dy: 6 }),
    Plot.text(inner, { x, text: (at: number) => labels[at], frameAnchor: 'bottom', dy: 18 }),
    ends.map((at) =>
      Plot.text([labels[at]], { frameAnchor: at === 0 ? 'bottom-left' : 'bottom-right', dy: 18 }),
    ),
  ];
}

/** Shortens long labels around the place where they first differ, which cutting out their middle would lose. */
export function distinguish(labels: readonly string[]): string[] {
  const [first = ''] = labels;
  if (labels.every(({ length }) => length <= LONGEST_LABEL)) return [...labels];
  let shared = 0;
  while (shared < first.length && labels.every((label) => label[shared] === first[shared])) shared++;
  if (shared === first.length) return labels.map((label) => shorten(label, LONGEST_LABEL));
  // Back to the start of the word or number, if that is near.
  const start = shared - /[a-z\d]{0,10}$/i.exec(first.slice(0, shared))![0].length;
  return labels.map((label) => {
    const rest = Array.from((start > 0 ? '…' : '') + label.slice(start));
    return rest.length > LONGEST_LABEL ? `${rest.slice(0, LONGEST_LABEL - 1).join('')}…` : rest.join('');
  });
}

/** An unseen column over each run, with its values as a tooltip and its report as a link. */
export function runTargetMarks(
  family: readonly Series[],
  runs: History['runs'],
  hrefOf: HrefOf,
): Plot.Markish {
  const values = family.flatMap(({ points, variant, unit }) =>
    points.map(({ index, value }) => ({ index, text: `${variant}: ${formatValue(value, unit)}` })),
  );
  const columns = [...groupBy(values, ({ index }) => index)].map(([index, own]) => ({
    from: index - 0.5,
    to: index + 0.5,
    href: hrefOf(index),
    title: [runs[index]!.label, ...own.map(({ text }) => text)].map(plain).join('\n'),
  }));
  if (columns.length > MOST_TARGETS) return [];
  return Plot.rectX(columns, { x1: 'from', x2: 'to', fillOpacity: 0, href: 'href', title: 'title' });
}
