import { plain, toneOf, type Table, type Tone, type Text, type Column } from './blocks.js';
import { wrapWithin } from './wrap.js';

export const GAP = '  ';
const NARROWEST_TEXT = 12;

export type Paint = (text: string, tone: Tone | undefined) => string;

interface Layout {
  /** How many leading keys stand on lines of their own, above the rows that share them. */
  lifted: number;
  /** These and the widths are of the remaining columns. */
  columns: Column[];
  widths: number[];
  header: string[][];
}

export function tableLines(table: Table, paint: Paint, lineWidth: number): string[] {
  const layout = layoutOf(table, lineWidth);
  const { header, lifted, columns, widths } = layout;
  const titles = header.flatMap((line) =>
    rowLines(
      line.map((text) => ({ text, tone: 'quiet' })),
      layout,
      paint,
    ),
  );
  const body = table.rows.flatMap((row, index) => {
    const above = table.rows[index - 1];
    const firstNew = above
      ? Math.max(
          0,
          row.findIndex((cell, at) => plain(cell) !== plain(above[at]!)),
        )
      : 0;
    const first = plain(row[lifted]!);
    const isKey = columns[0]!.role === 'key';
    // A name too long for its column gets a line of its own, and shorter ones keep their place.
    const keysAbove = isKey && first.length > widths[0]! ? lifted + 1 : lifted;
    const keys = row
      .slice(0, keysAbove)
      .map((key, at) => GAP.repeat(at + 1) + paint(plain(key), toneOf(key)));
    const isRepeat = isKey && lifted === 0 && firstNew > 0;
    const cells = row.slice(lifted);
    return [
      ...keys.slice(firstNew),
      ...rowLines(isRepeat || keysAbove > lifted ? cells.with(0, '') : cells, layout, paint),
    ];
  });
  return [...titles, ...body];
}

/** One line, unless a cell has to wrap within its column. */
function rowLines(cells: readonly Text[], { columns, widths, lifted }: Layout, paint: Paint): string[] {
  const parts = cells
    .map(plain)
    .map((text, at) => (text.length > widths[at]! ? wrapWithin(text, widths[at]!) : [text]));
  const lines = Array.from({ length: Math.max(...parts.map(({ length }) => length)) }, (_, line) => {
    const padded = cells.map((cell, at) => {
      const text = parts[at]![line] ?? '';
      const padding = ' '.repeat(Math.max(0, widths[at]! - text.length));
      const painted = text && paint(text, toneOf(cell));
      return columns[at]!.role === 'number' ? padding + painted : painted + padding;
    });
    return (GAP.repeat(lifted + 1) + padded.join(GAP)).trimEnd();
  });
  return lines.filter(Boolean);
}

/** The first that fits: as it is, with titles on two lines, with more and more keys lifted, then narrowed. */
function layoutOf({ columns, rows }: Table, lineWidth: number): Layout {
  const titles = columns.map(({ title }) => plain(title));
  const stacked = titles.map((title) => /^(?:(.*) )?(.*)$/.exec(title)!);
  const headers = [[titles], [stacked.map((parts) => parts[1] ?? ''), stacked.map((parts) => parts[2]!)]];
  const cellWidths = columns.map((_, at) =>
    rows.reduce((most, row) => Math.max(most, plain(row[at]!).length), 0),
  );
  const keyCount = columns.filter(({ role }) => role === 'key').length;
  const layouts = Array.from({ length: Math.max(1, keyCount) }, (_, lifted) =>
    headers.map((lines) => ({
      lifted,
      columns: columns.slice(lifted),
      widths: cellWidths
        .map((width, at) => Math.max(width, ...lines.map((texts) => texts[at]!.length)))
        .slice(lifted),
      header: lines.map((texts) => texts.slice(lifted)),
    })),
  ).flat();
  return layouts.find((layout) => widthOf(layout) <= lineWidth) ?? narrowed(layouts.at(-1)!, lineWidth);
}

function widthOf({ widths, lifted }: Layout): number {
  return widths.reduce((sum, width) => sum + GAP.length + width, GAP.length * lifted);
}

/** Holds every column of words to the largest width at which the table fits. Numbers are never broken. */
function narrowed(layout: Layout, lineWidth: number): Layout {
  for (let most = lineWidth; ; most--) {
    const widths = layout.widths.map((width, at) =>
      layout.columns[at]!.role === 'number' ? width : Math.min(width, most),
    );
    if (most === NARROWEST_TEXT || widthOf({ ...layout, widths }) <= lineWidth) return { ...layout, widths };
  }
}
