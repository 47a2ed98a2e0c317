import { styleText } from 'node:util';
import type { Analysis } from '../analysis/compare.js';
import { answerTexts, briefBlocks, sideEffectTexts } from './answer-blocks.js';
import { hasContent, plain, toneOf, type Block, type Text } from './blocks.js';
import { comparisonBlocks } from './comparison-blocks.js';
import { GAP, tableLines, type Paint } from './terminal-table.js';
import { wrapWords } from './wrap.js';

const STYLES = { good: 'green', bad: 'red', doubt: 'yellow', quiet: 'dim', strong: 'bold' } as const;

const FULL_WIDTH = 100;
export const BRIEF_WIDTH = 80;

interface TerminalOptions {
  colour: boolean;
  width?: number;
}

export function renderComparison(
  analysis: Analysis,
  options: TerminalOptions & { details?: boolean },
): string {
  if (!options.details) return renderBlocks(briefBlocks(analysis), { width: BRIEF_WIDTH, ...options });
  const answer: Block[] = [sideEffectTexts, answerTexts].map((texts) => ({
    type: 'lines',
    items: texts(analysis),
  }));
  return renderBlocks([...comparisonBlocks(analysis), ...answer], options);
}

/** Only a terminal gets colour, and not when NO_COLOR is set. */
export function wantsColour(stream: { isTTY?: boolean }, env: NodeJS.ProcessEnv = process.env): boolean {
  return stream.isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb';
}

export function renderBlocks(
  blocks: readonly Block[],
  { colour, width = FULL_WIDTH }: TerminalOptions,
): string {
  const paint: Paint = (text, tone) =>
    colour && tone ? styleText(STYLES[tone], text, { validateStream: false }) : text;
  const lines = blocks.filter(hasContent).flatMap((block, index, all) => {
    const previous = all[index - 1]?.type;
    const isNote = block.type === 'paragraph' && toneOf(block.text) === 'quiet';
    const attached = previous === undefined || previous === 'title' || previous === 'heading' || isNote;
    return [...(attached ? [] : ['']), ...linesOf(block, isNote ? GAP : '', paint, width)];
  });
  return `${lines.join('\n')}\n`;
}

function linesOf(block: Block, indent: string, paint: Paint, width: number): string[] {
  if (block.type === 'table') return tableLines(block, paint, width);
  if (block.type === 'list')
    return block.items.flatMap((item) => paragraphLines(item, `${GAP}- `, paint, width));
  if (block.type === 'lines') return block.items.flatMap((item) => paragraphLines(item, '', paint, width));
  return paragraphLines(
    block.type === 'paragraph' ? block.text : { text: plain(block.text), tone: 'strong' },
    indent,
    paint,
    width,
  );
}

function paragraphLines(text: Text, lead: string, paint: Paint, width: number): string[] {
  return wrapWords(plain(text), width - lead.length).map(
    (line, index) => (index === 0 ? lead : ' '.repeat(lead.length)) + paint(line, toneOf(text)),
  );
}
