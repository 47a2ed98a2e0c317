import { stripVTControlCharacters } from 'node:util';
import type { DecimalMark } from './csv-numbers.js';
import { findHeader, HEADER_HINT, MAX_TITLE_LINES, type Header } from './csv-table.js';
import { parseCsv } from './csv.js';
import { parseGoBenchmark } from './go-benchmark.js';
import { looksLikeGoBenchmark } from './go-lines.js';
import { badFile, type ParsedFile, type TrialGroup } from './measurement.js';
import { parseJson } from './read-json.js';
import { FORMATS_HINT, MIB, textBlocks, tooLarge } from './text-blocks.js';

// JSON and Go text are read whole, and can pack a value into a few bytes.
const MAX_MIB_UNLESS_CSV = 32;

interface ReadOptions {
  decimal?: DecimalMark;
  fileIsVariant: boolean;
}

/** The content tells the format, since these tools' files go by any name. */
export async function readMeasurements(path: string, options: ReadOptions): Promise<ParsedFile> {
  const blocks = textBlocks(path);
  const parsed = await parseBlocks(path, blocks, options).finally(() => blocks.return());
  if (parsed.groups.some(holdsSomething)) return parsed;
  throw badFile(path, undefined, 'it holds no values.', 'Import the file of a run that measured something.');
}

function holdsSomething({ series, failures }: TrialGroup): boolean {
  return failures?.some(Boolean) || [...series.values()].some(({ values }) => values.some(Number.isFinite));
}

async function parseBlocks(
  path: string,
  blocks: AsyncGenerator<string, void>,
  { decimal, fileIsVariant }: ReadOptions,
): Promise<ParsedFile> {
  let text = '';
  while (
    text.split('\n', MAX_TITLE_LINES + 1).length <= MAX_TITLE_LINES &&
    text.length <= MAX_MIB_UNLESS_CSV * MIB
  ) {
    const { value } = await blocks.next();
    if (value === undefined) break;
    text += value;
  }
  const startsAsJson = (): boolean => /^\s*(\{|\[\s*[{\]])/.test(text);
  const header = startsAsJson() ? undefined : findHeader(text);
  if (header?.missing.length === 0)
    return parseCsv(path, header, joined(text.slice(header.end), blocks), decimal);

  for await (const block of blocks) if ((text += block).length > MAX_MIB_UNLESS_CSV * MIB) break;
  const isGo = looksLikeGoBenchmark(text);
  if (text.trim() === '') throw badFile(path, undefined, 'the file is empty.', FORMATS_HINT);
  if (!isGo && !startsAsJson()) throw unknownFormat(path, header);
  if (text.length > MAX_MIB_UNLESS_CSV * MIB)
    throw tooLarge(path, `${MAX_MIB_UNLESS_CSV} MiB for JSON and Go text`);
  // Go text may start with a log line in JSON. Inside JSON, its tabs and line ends are escaped and do not match.
  return isGo && !/^\s*\{"(?:Time|Action)"/.test(text)
    ? parseGoBenchmark(path, stripVTControlCharacters(text))
    : parseJson(path, text, fileIsVariant);
}

async function* joined(first: string, rest: AsyncIterable<string>): AsyncGenerator<string> {
  if (first) yield first;
  yield* rest;
}

function unknownFormat(path: string, header: Header | undefined): Error {
  if (header)
    return badFile(
      path,
      header.line,
      `the header has no ${header.missing.join(' or ')} column.`,
      HEADER_HINT,
    );
  const problem = 'found no CSV header, Go benchmark lines or JSON.';
  return badFile(path, undefined, problem, `${FORMATS_HINT} For CSV: ${HEADER_HINT}`);
}
