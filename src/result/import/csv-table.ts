import { printable } from '../../base/printable.js';
import type { Warning } from '../../base/warning.js';
import { cellsOfLine } from './csv-records.js';
import { badFile, quoted } from './measurement.js';

const REQUIRED = ['workload', 'metric', 'value'] as const;
const COLUMNS = [
  ...REQUIRED,
  'variant',
  'round',
  'scenario',
  'better',
  'primary',
  'run',
  'unit',
  'note',
] as const;
const DELIMITERS = [',', ';', '\t', '|'];
export const MAX_TITLE_LINES = 50;
export const HEADER_HINT =
  'The header needs workload, metric and value, and may add variant, round, scenario, better, primary, unit and run.';

export type Column = (typeof COLUMNS)[number];

export interface Header {
  delimiter: string;
  line: number;
  /** Where the line after it starts in the text. */
  end: number;
  names: string[];
  /** Required columns that it lacks. */
  missing: string[];
}

/** The line most like a header, wherever a spreadsheet put it and whatever it separated cells with. */
export function findHeader(text: string): Header | undefined {
  let closest: Header | undefined;
  let end = 0;
  for (const [index, lineText] of text.split('\n', MAX_TITLE_LINES).entries()) {
    end += lineText.length + 1;
    for (const delimiter of DELIMITERS) {
      const names = cellsOfLine(lineText.slice(0, 10_000), delimiter).map(headerName);
      const missing = REQUIRED.filter((column) => !names.includes(column));
      if (missing.length < (closest?.missing ?? REQUIRED).length)
        closest = { delimiter, line: index + 1, end, names, missing };
      if (missing.length === 0) return closest;
    }
  }
  return closest;
}

/** Each column's position, which is -1 for one that the file lacks. */
export function columnPositions(path: string, { names, line }: Header): Record<Column, number> {
  const twice = COLUMNS.find((column) => names.indexOf(column) !== names.lastIndexOf(column));
  if (twice) throw badFile(path, line, `two columns are named ${twice}.`, 'Rename or delete one of them.');
  return Object.fromEntries(COLUMNS.map((column) => [column, names.indexOf(column)])) as Record<
    Column,
    number
  >;
}

export function ignoredColumnWarnings(path: string, { names }: Header): Warning[] {
  const ignored = names.filter((name) => name && !COLUMNS.some((column) => column === name)).map(quoted);
  const message = `${path}: ignored the columns ${ignored.join(', ')}. ${HEADER_HINT}`;
  return ignored.length > 0 ? [{ code: 'ignored-columns', message }] : [];
}

/** False for a blank row, and for the header, which may come again where files were joined end to end. */
export function isDataRow(
  path: string,
  { names, delimiter }: Header,
  cells: string[],
  line: number,
): boolean {
  if (cells.every((cell, position) => ['', names[position]].includes(headerName(cell)))) return false;
  if (cells.length <= names.length || cells.slice(names.length).every((cell) => cell.trim() === ''))
    return true;
  const example = delimiter === ',' ? ', as a value with a decimal comma does' : '';
  const hint = `Put quotes around any cell that holds ${quoted(delimiter)}${example}.`;
  throw badFile(path, line, `${cells.length} cells, but the header has ${names.length}.`, hint);
}

/** Undefined when blank. Also undoes the apostrophe that keeps a spreadsheet from running a cell as a formula. */
export function cleanCell(cell: string): string | undefined {
  const text = printable(cell)
    .normalize()
    .trim()
    .replace(/^'(?=[=+\-@＝＋－＠])/, '');
  return text || undefined;
}

function headerName(cell: string): string {
  return cell.trim().toLowerCase();
}
