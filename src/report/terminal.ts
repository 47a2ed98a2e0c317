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

/** A table that is too wide moves its leading keys onto lines of their own, above the rows that share them. */
function tableLines({ columns, rows }: Table, paint: Paint): string[] {
  const header = columns.map(({ title }): Text => ({ text: title, tone: 'quiet' }));
  const widths = columns.map((_, at) =>
    [header, ...rows].reduce((most, row) => Math.max(most, plain(row[at]!).length), 0),
  );
  const indentFor = (lifted: number): string => GAP.repeat(lifted > 0 ? 2 : 1);
  const widthFor = (lifted: number): number =>
    widths
      .slice(lifted)
      .reduce((sum, width) => sum + width + GAP.length, indentFor(lifted).length - GAP.length);
  let lifted = 0;
  while (widthFor(lifted) > WIDTH && columns[lifted]?.role === 'key') lifted++;

  const line = (row: readonly Text[], hideFirst: boolean): string => {
    const cells = row.map((cell, at) => {
      const text = hideFirst && at === 0 ? '' : plain(cell);
      const padding = ' '.repeat(widths[at]! - text.length);
      const painted = text && paint(text, toneOf(cell));
      return columns[at]!.role === 'number' ? padding + painted : painted + padding;
    });
    return (indentFor(lifted) + cells.slice(lifted).join(GAP)).trimEnd();
  };
  const keyOf = (row: readonly Text[] = []): string => row.slice(0, Math.max(1, lifted)).map(plain).join(GAP);
  const body = rows.flatMap((row, index) => {
    const repeats = columns[0]!.role === 'key' && keyOf(row) === keyOf(rows[index - 1]);
    return [...(lifted > 0 && !repeats ? [GAP + keyOf(row)] : []), line(row, repeats)];
  });
  return [line(header, false), ...body];
}
