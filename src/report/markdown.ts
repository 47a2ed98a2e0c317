import type { Analysis } from '../analysis/compare.js';
import type { GateResult } from '../analysis/gate.js';
import { hasContent, plain, toneOf, warningBlocks, type Block, type Table, type Text } from './blocks.js';
import { comparisonBlocks, findingBlocks } from './comparison-blocks.js';
import { factorBlocks } from './factor-blocks.js';
import { checkBlocks, gateConclusion } from './gate-blocks.js';
import { headerBlocks } from './header-blocks.js';
import { verdictBlocks } from './verdict-blocks.js';

// GitHub drops a step summary that is any larger.
const MAX_SUMMARY_BYTES = 2 ** 20;

/** GitHub-flavoured Markdown, for a pull request. */
export function renderMarkdown(analysis: Analysis): string {
  return renderMarkdownBlocks([...comparisonBlocks(analysis), ...warningBlocks(analysis.warnings)]);
}

/** The gate's outcome and the evidence for it, for GITHUB_STEP_SUMMARY. */
export function renderStepSummary(result: GateResult): string {
  const { analysis } = result;
  const outcome = [...headerBlocks(analysis), gateConclusion(result)];
  const evidence = [
    findingBlocks(analysis),
    checkBlocks(result),
    verdictBlocks(analysis),
    factorBlocks(analysis),
  ];
  const whole = renderMarkdownBlocks([...outcome, ...evidence.flat(), ...warningBlocks(analysis.warnings)]);
  if (Buffer.byteLength(whole) < MAX_SUMMARY_BYTES) return whole;
  return renderMarkdownBlocks([
    ...outcome,
    { type: 'paragraph', text: "The details are too long for a summary: see the step's log." },
  ]);
}

export function renderMarkdownBlocks(blocks: readonly Block[]): string {
  return `${blocks.filter(hasContent).map(renderBlock).join('\n\n')}\n`;
}

function renderBlock(block: Block): string {
  if (block.type === 'table') return renderTable(block);
  if (block.type === 'list') return block.items.map((item) => `- ${atLineStart(inline(item))}`).join('\n');
  if (block.type === 'paragraph') return atLineStart(inline(block.text));
  return `${block.type === 'title' ? '##' : '###'} ${inline(block.text)}`;
}

function renderTable({ columns, rows }: Table): string {
  const lines = [
    columns.map(({ title }) => inline(title)),
    columns.map(({ role }) => (role === 'number' ? '--:' : ':--')),
    ...rows.map((row) => row.map(inline)),
  ];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function inline(text: Text): string {
  const escaped = plain(text)
    // An underscore inside a word, as in time_s, is not markup.
    .replace(/[\\`*[\]|~#$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replace(/&/g, '&amp;')
    .replace(/</g, '&lt;')
    .replace(/>/g, '&gt;')
    // GitHub finds mentions after it has undone escapes; a word joiner stops them.
    .replace(/@/g, '@&#8288;');
  const tone = toneOf(text);
  return tone === 'good' || tone === 'bad' || tone === 'strong' ? `**${escaped}**` : escaped;
}

/** Keeps a name such as `1.` or `-` from starting a list. */
function atLineStart(text: string): string {
  return text.replace(/^(\d+)([.)] )/, '$1\\$2').replace(/^[-+]/, '\\$&');
}
