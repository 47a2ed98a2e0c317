import type { Analysis } from '../analysis/compare.js';
import type { GateResult } from '../analysis/gate.js';
import { answerTexts, briefTables, sideEffectTexts } from './answer-blocks.js';
import { hasContent, plain, toneOf, warningBlocks, type Block, type Table, type Text } from './blocks.js';
import { comparisonBlocks } from './comparison-blocks.js';
import { checkBlocks, outcomeText } from './gate-blocks.js';
import { titleOf } from './header-blocks.js';
import { profileText } from './profile-blocks.js';

// GitHub drops a step summary that is any larger.
const MAX_SUMMARY_BYTES = 2 ** 20;
const MOST_OPEN_LINES = 15;
// A blank line, the titles and the rule below them.
const TABLE_HEAD_LINES = 3;

/** GitHub-flavoured Markdown, for a pull request. */
export function renderMarkdown(analysis: Analysis): string {
  return renderFolded(openingBlocks(analysis, []), evidenceBlocks(analysis));
}

/** The gate's outcome, the answer and the evidence for them, for GITHUB_STEP_SUMMARY. */
export function renderStepSummary(result: GateResult): string {
  const { analysis } = result;
  const opening = openingBlocks(analysis, [outcomeText(result)]);
  const whole = renderFolded(opening, [...checkBlocks(result), ...evidenceBlocks(analysis)]);
  if (Buffer.byteLength(whole) < MAX_SUMMARY_BYTES) return whole;
  const tooLong = "The details are too long for a summary: see the step's log.";
  return renderMarkdownBlocks([opening[0]!, { type: 'lines', items: [outcomeText(result), tooLong] }]);
}

/** As much of `opening` as fits 15 lines, then the rest folded. Only its tables and lists are ever cut. */
export function renderFolded(opening: readonly Block[], rest: readonly Block[]): string {
  const shown: Block[] = [];
  // One line is kept for the blank before the fold.
  const room = (): number => MOST_OPEN_LINES - renderMarkdownBlocks(shown).split('\n').length;
  for (const block of opening) {
    if (block.type === 'list') shown.push({ ...block, items: block.items.slice(0, Math.max(0, room() - 1)) });
    // Half a table would pass for the whole.
    else if (block.type !== 'table' || block.rows.length + TABLE_HEAD_LINES <= room()) shown.push(block);
  }
  const summary = '<summary>All results, and the evidence</summary>';
  return `${renderMarkdownBlocks(shown)}\n<details>${summary}\n\n${renderMarkdownBlocks(rest)}\n</details>\n`;
}

function openingBlocks(analysis: Analysis, outcome: readonly Text[]): Block[] {
  const [headline, why, next] = answerTexts(analysis);
  const notices = analysis.notices.map(({ message }) => message).join(' ');
  const moved = [...sideEffectTexts(analysis), profileText(analysis)].map(plain).join(' ');
  return [
    { type: 'title', text: titleOf(analysis) },
    {
      type: 'lines',
      items: [...outcome, { text: plain(headline), tone: 'strong' }, why, moved, next, notices],
    },
    ...briefTables(analysis, Infinity).shown,
  ];
}

function evidenceBlocks(analysis: Analysis): Block[] {
  return [...comparisonBlocks(analysis).slice(1), ...warningBlocks(analysis.warnings)];
}

function renderMarkdownBlocks(blocks: readonly Block[]): string {
  return `${blocks.filter(hasContent).map(renderBlock).join('\n\n')}\n`;
}

function renderBlock(block: Block): string {
  if (block.type === 'table') return renderTable(block);
  if (block.type === 'list') return block.items.map((item) => `- ${atLineStart(inline(item))}`).join('\n');
  if (block.type === 'lines') return block.items.map(inline).filter(Boolean).map(atLineStart).join('\\\n');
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
