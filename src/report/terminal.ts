import { styleText } from 'node:util';
import type { Analysis } from '../analysis/compare.js';
import type { GateResult } from '../analysis/gate.js';
import { hasContent, plain, toneOf, type Block, type Table, type Text, type Tone } from './blocks.js';
import { comparisonBlocks } from './comparison-blocks.js';
import { gateBlocks } from './gate-blocks.js';

const WIDTH = 100;
const GAP = '  ';
const STYLES = { good: 'green', bad: 'red', doubt: 'yellow', quiet: 'dim', strong: 'bold' } as const;

export interface TerminalOptions {
  colour: boolean;
}

type Paint = (text: string, tone: Tone | undefined) => string;

export function renderComparison(analysis: Analysis, options: TerminalOptions): string {
  return renderBlocks(comparisonBlocks(analysis), options);
}

export function renderGate(result: GateResult, options: TerminalOptions): string {
  return renderBlocks(gateBlocks(result), options);
}

/** Only a terminal gets colour, and not when NO_COLOR is set. */
export function wantsColour(stream: { isTTY?: boolean }, env: NodeJS.ProcessEnv = process.env): boolean {
  return stream.isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb';
}

export function renderBlocks(blocks: readonly Block[], { colour }: TerminalOptions): string {
  const paint: Paint = (text, tone) =>
    colour && tone ? styleText(STYLES[tone], text, { validateStream: false }) : text;
  const lines = blocks.filter(hasContent).flatMap((block, index, all) => {
    const previous = all[index - 1]?.type;
    const isNote = block.type === 'paragraph' && toneOf(block.text) === 'quiet';
    const attached = previous === undefined || previous === 'title' || previous === 'heading' || isNote;
    return [...(attached ? [] : ['']), ...linesOf(block, isNote ? GAP : '', paint)];
  });
  return `${lines.join('\n')}\n`;
}

function linesOf(block: Block, indent: string, paint: Paint): string[] {
  if (block.type === 'table') return tableLines(block, paint);
  if (block.type === 'list') return block.items.flatMap((item) => wrap(item, `${GAP}- `, paint));
  return wrap(
    block.type === 'paragraph' ? block.text : { text: plain(block.text), tone: 'strong' },
    indent,
    paint,
  );
}

function wrap(text: Text, lead: string, paint: Paint): string[] {
  const lines: string[] = [];
  for (const word of plain(text).split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && lead.length + last.length + word.length < WIDTH)
      lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines.map(
    (line, index) => (index === 0 ? lead : ' '.repeat(lead.length)) + paint(line, toneOf(text)),
  );
}

interface Layout {
  header: Text[][];
  widths: number[];
  /** How many leading keys stand on lines of their own, above the rows that share them. */
  lifted: number;
}

function tableLines(table: Table, paint: Paint): string[] {
  const { columns, rows } = table;
  const { header, widths, lifted } = layoutOf(table);
  const line = (row: readonly Text[]): string => {
    const cells = row.map((cell, at) => {
      const text = plain(cell);
      const padding = ' '.repeat(widths[at]! - text.length);
      const painted = text && paint(text, toneOf(cell));
      return columns[at]!.role === 'number' ? padding + painted : painted + padding;
    });
    return (GAP.repeat(lifted + 1) + cells.slice(lifted).join(GAP)).trimEnd();
  };
  const body = rows.flatMap((row, index) => {
    const above = rows[index - 1];
    const firstNew = above ? row.findIndex((cell, at) => plain(cell) !== plain(above[at]!)) : 0;
    const keys = row.slice(0, lifted).map((key, at) => GAP.repeat(at + 1) + paint(plain(key), toneOf(key)));
    const repeatsKey = firstNew > 0 && columns[0]!.role === 'key';
    return [...keys.slice(Math.max(0, firstNew)), line(repeatsKey ? row.with(0, '') : row)];
  });
  return [...header.map(line).filter(Boolean), ...body];
}

/** The first layout that fits: as it is, with titles on two lines, then with more and more keys lifted. */
function layoutOf({ columns, rows }: Table): Layout {
  const titles = columns.map(({ title }) => plain(title));
  const stacked = titles.map((title) => /^(?:(.*) )?(.*)$/.exec(title)!);
  const headers = [[titles], [stacked.map((parts) => parts[1] ?? ''), stacked.map((parts) => parts[2]!)]];
  const cellWidths = columns.map((_, at) =>
    rows.reduce((most, row) => Math.max(most, plain(row[at]!).length), 0),
  );
  const keyCount = columns.filter(({ role }) => role === 'key').length;
  const layouts = Array.from({ length: keyCount + 1 }, (_, lifted) =>
    headers.map((lines) => ({
      header: lines.map((texts) => texts.map((text): Text => ({ text, tone: 'quiet' }))),
      widths: cellWidths.map((width, at) => Math.max(width, ...lines.map((texts) => texts[at]!.length))),
      lifted,
    })),
  ).flat();
  const fits = ({ widths, lifted }: Layout): boolean =>
    widths.slice(lifted).reduce((sum, width) => sum + GAP.length + width, GAP.length * lifted) <= WIDTH;
  return layouts.find(fits) ?? layouts.at(-1)!;
}
