import { parse, type Options } from 'csv-parse/sync';
import { messageOf, NodebenchError } from '../../base/errors.js';
import { printable } from '../../base/printable.js';
import type { Warning } from '../../base/warning.js';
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
const MAX_TITLE_LINES = 50;
const HEADER_HINT =
  'The header needs workload, metric and value, and may add variant, round, scenario, better, primary, unit and run.';
const OPTIONS: Options = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  trim: true,
};

export type Column = (typeof COLUMNS)[number];
/** Blank cells are absent. */
export type Row = Partial<Record<Column, string>> & { line: number };

interface Header {
  delimiter: string;
  line: number;
  /** Where the header starts in the text. */
  offset: number;
  names: string[];
}

/** The rows under the header, wherever a spreadsheet put it and whatever it separated cells with. */
export function readTable(
  path: string,
  text: string,
): { rows: Row[]; delimiter: string; warnings: Warning[] } {
  const { delimiter, line: headerLine, offset, names } = findHeader(path, text);
  const columns = names.map((name) => COLUMNS.find((column) => column === name));
  const twice = columns.find((column, position) => column && columns.indexOf(column) !== position);
  if (twice)
    throw badFile(path, headerLine, `two columns are named ${twice}.`, 'Rename or delete one of them.');

  // Names come again on every row, so each is cleaned, and held in memory, once.
  const known = new Map<string, string>();
  const cleaned = (cell: string): string => known.get(cell) ?? known.set(cell, clean(cell)).get(cell)!;
  const rows: Row[] = [];
  let nextLine = headerLine;
  forEachRecord(path, text.slice(offset), delimiter, headerLine, (cells) => {
    const row: Row = { line: nextLine };
    nextLine += cells.reduce(
      (lines, cell) => lines + (cell.includes('\n') ? cell.split('\n').length - 1 : 0),
      1,
    );
    // The header may come again where files were joined end to end.
    if (cells.every((cell, position) => cell === '' || headerName(cell) === names[position])) return;
    if (cells.slice(names.length).some(Boolean)) {
      const problem = `${cells.length} cells, but the header has ${names.length}.`;
      throw badFile(path, row.line, problem, `Put quotes around any cell that holds ${quoted(delimiter)}.`);
    }
    columns.forEach((column, position) => {
      const cell = column === 'value' ? cells[position]?.trim() : column && cleaned(cells[position] ?? '');
      if (column && cell) row[column] = cell;
    });
    rows.push(row);
  });
  const ignored = names.filter((name, position) => name && !columns[position]).map(quoted);
  const message = `${path}: ignored the columns ${ignored.join(', ')}. ${HEADER_HINT}`;
  return { rows, delimiter, warnings: ignored.length > 0 ? [{ code: 'ignored-columns', message }] : [] };
}

function findHeader(path: string, text: string): Header {
  let closest = { line: 0, missing: [...REQUIRED] as string[] };
  let offset = 0;
  for (const [index, lineText] of text.split(/(?<=\n|\r(?!\n))/, MAX_TITLE_LINES).entries()) {
    for (const delimiter of DELIMITERS) {
      const options = { ...OPTIONS, delimiter, skip_records_with_error: true };
      const names = (parse(lineText.slice(0, 10_000), options)[0] ?? []).map(headerName);
      const missing = REQUIRED.filter((column) => !names.includes(column));
      if (missing.length === 0) return { delimiter, line: index + 1, offset, names };
      if (missing.length < closest.missing.length) closest = { line: index + 1, missing };
    }
    offset += lineText.length;
  }
  if (closest.line > 0) {
    throw badFile(
      path,
      closest.line,
      `the header has no ${closest.missing.join(' or ')} column.`,
      HEADER_HINT,
    );
  }
  const problem = 'found no CSV header, Go benchmark lines, hyperfine JSON or PerfData JSON.';
  throw badFile(path, undefined, problem, `For CSV: ${HEADER_HINT}`);
}

/** Hands each record on and drops it: the parser's strings take several times the memory of the rows. */
function forEachRecord(
  path: string,
  text: string,
  delimiter: string,
  firstLine: number,
  visit: (cells: string[]) => void,
): void {
  const on_record = (cells: string[]): null => {
    visit(cells);
    return null;
  };
  try {
    // Blank lines stand in for the title, so that the parser's own messages count lines as an editor does.
    parse('\n'.repeat(firstLine - 1) + text, { ...OPTIONS, delimiter, from_line: firstLine, on_record });
  } catch (error) {
    if (error instanceof NodebenchError) throw error;
    throw badFile(
      path,
      undefined,
      messageOf(error).slice(0, 200),
      'Look for a quotation mark without its partner.',
    );
  }
}

function headerName(cell: string): string {
  return cell.trim().toLowerCase();
}

/** Also undoes the apostrophe that keeps a spreadsheet from running a cell as a formula. */
function clean(cell: string): string {
  return printable(cell)
    .normalize()
    .trim()
    .replace(/^'(?=[=+\-@＝＋－＠])/, '');
}
