import { CsvError, parse, type Options } from 'csv-parse/sync';
import { badFile } from './measurement.js';

const MAX_RECORD_LENGTH = 2 ** 20;
const OPTIONS: Options = { record_delimiter: '\n', relax_column_count: true, relax_quotes: true, trim: true };

export function cellsOfLine(line: string, delimiter: string): string[] {
  return parse(line, { ...OPTIONS, delimiter, skip_records_with_error: true })[0] ?? [];
}

/** Hands on each record of blocks of whole lines, and keeps none. */
export async function forEachRecord(
  path: string,
  blocks: AsyncIterable<string>,
  { delimiter, firstLine }: { delimiter: string; firstLine: number },
  visit: (cells: string[], line: number) => void,
): Promise<void> {
  const needlessQuotes = new RegExp(
    `(?<![^\n${delimiter}])"([^"\n${delimiter}]*)"(?![^\n${delimiter}])`,
    'g',
  );
  let line = firstLine;
  const on_record = (cells: string[]): null => {
    visit(cells, line++);
    for (const cell of cells) if (cell.includes('\n')) line += cell.split('\n').length - 1;
    return null;
  };
  let unfinished = '';
  for await (const block of blocks) {
    const text = unfinished + block;
    unfinished = '';
    const bare = text.includes('"') ? text.replace(needlessQuotes, '$1') : text;
    // The parser takes ten times as long as splitting does, so it gets only the text that needs it.
    if (!bare.includes('"')) {
      for (const record of bare.slice(0, -1).split('\n')) visit(record.split(delimiter), line++);
      continue;
    }
    const blockLine = line;
    try {
      parse(text, { ...OPTIONS, delimiter, on_record });
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      if (error.code !== 'CSV_QUOTE_NOT_CLOSED') throw strayQuote(path, line);
      unfinished = text
        .split('\n')
        .slice(line - blockLine)
        .join('\n');
      if (unfinished.length > MAX_RECORD_LENGTH) break;
    }
  }
  if (unfinished) throw strayQuote(path, line);
}

function strayQuote(path: string, line: number): Error {
  const hint = 'Put quotes around the whole cell, and double any inside it.';
  return badFile(path, line, 'a quotation mark has no partner at the end of its cell.', hint);
}
