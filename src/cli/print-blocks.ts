import type { Analysis } from '../analysis/compare.js';
import type { Block } from '../report/blocks.js';
import { renderBlocks, renderComparison, wantsColour } from '../report/terminal.js';
import { printData } from './output.js';

export function printBlocks(blocks: readonly Block[], width?: number): void {
  printData(renderBlocks(blocks, { colour: wantsColour(process.stdout), width }));
}

export function printComparison(analysis: Analysis, { details }: { details?: boolean }): void {
  printData(renderComparison(analysis, { colour: wantsColour(process.stdout), details }));
}
