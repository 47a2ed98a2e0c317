import { printable } from '../base/printable.js';
import type { Warning } from '../base/warning.js';

const LONGEST_TITLE = 16;

/** What the terminal, Markdown and HTML all show, before any lays it out. All text in it is plain. */
export type Block =
  | { type: 'title' | 'heading' | 'paragraph'; text: Text }
  | { type: 'list'; items: Text[] }
  /** Short paragraphs that belong together. */
  | { type: 'lines'; items: Text[] }
  | Table;

export type Tone = 'good' | 'bad' | 'doubt' | 'quiet' | 'strong';
export type Text =
  string | { text: string; tone: Tone | undefined; /** Only a page shows it. */ href?: string };

export interface Table {
  type: 'table';
  columns: Column[];
  rows: Text[][];
}

export interface Column {
  title: string;
  /** `key` columns lead, and name the row. `number` columns align right. */
  role: 'key' | 'number' | 'text';
}

export interface ColumnOf<Row> extends Column {
  cell: (row: Row) => Text;
}

/** Leaves out the columns that no row fills. */
export function tableOf<Row>(rows: readonly Row[], columns: readonly ColumnOf<Row>[]): Table {
  const used = columns.filter(({ cell }) => rows.some((row) => plain(cell(row)) !== ''));
  return {
    type: 'table',
    columns: used.map(({ title, role }) => ({ title, role })),
    rows: rows.map((row) => used.map(({ cell }) => cell(row))),
  };
}

/** Two variants' names as column titles, or their roles when a name would stretch its column of numbers. */
export function sideTitles(pair?: { baseline: string; candidate: string }): [string, string] {
  const fits = pair && Math.max(pair.baseline.length, pair.candidate.length) <= LONGEST_TITLE;
  return fits ? [pair.baseline, pair.candidate] : ['baseline', 'candidate'];
}

/** A heading and its content, or nothing when there is no content. */
export function section(heading: string, ...content: Block[]): Block[] {
  const filled = content.filter(hasContent);
  return filled.length > 0 ? [{ type: 'heading', text: heading }, ...filled] : [];
}

export function warningBlocks(warnings: readonly Warning[]): Block[] {
  return section('Warnings', { type: 'list', items: warnings.map(({ message }) => message) });
}

export function hasContent(block: Block): boolean {
  if (block.type === 'table') return block.rows.length > 0 && block.columns.length > 0;
  return ('items' in block ? block.items : [block.text]).some((text) => plain(text) !== '');
}

export function note(text: string): Block {
  return { type: 'paragraph', text: { text, tone: 'quiet' } };
}

/** On one line, and free of control characters: names and reasons come from users and their programs. */
export function plain(text: Text): string {
  return printable(typeof text === 'string' ? text : text.text)
    .replace(/\s+/g, ' ')
    .trim();
}

export function toneOf(text: Text): Tone | undefined {
  return typeof text === 'string' ? undefined : text.tone;
}
