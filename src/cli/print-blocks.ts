import type { Block } from '../report/blocks.js';
import { renderBlocks, wantsColour } from '../report/terminal.js';
import { printData } from './output.js';

export function printBlocks(blocks: readonly Block[]): void {
  printData(renderBlocks(blocks, { colour: wantsColour(process.stdout) }));
}
