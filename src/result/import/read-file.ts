import { createReadStream } from 'node:fs';
import { z } from 'zod';
import { hasErrno, messageOf, NodebenchError } from '../../base/errors.js';
import type { DecimalMark } from './csv-numbers.js';
import { parseCsv } from './csv.js';
import { looksLikeGoBenchmark, parseGoBenchmark } from './go-benchmark.js';
import { hyperfineSchema, parseHyperfine } from './hyperfine.js';
import { badFile, type ParsedFile } from './measurement.js';
import { parsePerfData, perfDataSchema } from './perf-data.js';

// Room for the trials.csv of the largest job that can be planned, within Node's default heap.
const MAX_MIB = 256;
const MAX_LINES = 4_000_000;
// JSON and Go text can pack a value into a few bytes, and no count of lines bounds them.
const MAX_MIB_UNLESS_CSV = 32;
const MIB = 2 ** 20;
const FORMATS_HINT = 'Import reads CSV, Go benchmark text, hyperfine --export-json and PerfData JSON.';

/** The content tells the format, since these tools' files go by any name. */
export async function readMeasurements(
  path: string,
  { decimal, fileIsVariant }: { decimal?: DecimalMark; fileIsVariant: boolean },
): Promise<ParsedFile> {
  const text = await readText(path);
  if (text.trim() === '') throw badFile(path, undefined, 'the file is empty.', FORMATS_HINT);
  const isJson = /^\s*(\{|\[\s*[{\]])/.test(text);
  const isCsv = !isJson && !looksLikeGoBenchmark(text);
  if (!isCsv && text.length > MAX_MIB_UNLESS_CSV * MIB)
    throw tooLarge(path, `${MAX_MIB_UNLESS_CSV} MiB for JSON and Go text`);
  let parsed: ParsedFile;
  if (isCsv) parsed = parseCsv(path, text, decimal);
  else parsed = isJson ? parseJson(path, text, fileIsVariant) : parseGoBenchmark(path, text);
  if (parsed.measurements.some(({ value }) => value !== undefined)) return parsed;
  throw badFile(path, undefined, 'it holds no values.', 'Import the file of a run that measured something.');
}

async function readText(path: string): Promise<string> {
  // Reading one byte past the limit bounds pipes too, which have no size to ask for.
  const stream = createReadStream(path, { end: MAX_MIB * MIB, highWaterMark: MIB });
  const chunks = await stream.toArray().catch((error: unknown) => {
    const problem = hasErrno(error, 'ENOENT') ? 'no such file.' : `cannot be read (${messageOf(error)}).`;
    throw badFile(path, undefined, problem, `Name a file. ${FORMATS_HINT}`);
  });
  if (stream.bytesRead > MAX_MIB * MIB) throw tooLarge(path, `${MAX_MIB} MiB`);
  const bytes = Buffer.concat(chunks as Buffer[]);
  if (['\n', '\r'].some((ending) => countOf(ending, bytes) > MAX_LINES))
    throw tooLarge(path, `${MAX_LINES} lines`);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw badFile(
      path,
      undefined,
      'it is not UTF-8 text.',
      'Save it as UTF-8; in a spreadsheet, as "CSV UTF-8".',
    );
  }
}

/** Stops counting once past the limit. */
function countOf(ending: string, bytes: Buffer): number {
  const byte = ending.charCodeAt(0);
  let count = 0;
  for (let at = bytes.indexOf(byte); at >= 0 && count <= MAX_LINES; at = bytes.indexOf(byte, at + 1)) count++;
  return count;
}

function tooLarge(path: string, limit: string): NodebenchError {
  const hint =
    'Keep fewer metrics. A folder that nodebench wrote needs no import: give it to compare as it is.';
  return badFile(path, undefined, `it is over the limit of ${limit}.`, hint);
}

function parseJson(path: string, text: string, fileIsVariant: boolean): ParsedFile {
  let json: object;
  try {
    json = JSON.parse(text) as object;
  } catch (error) {
    throw badFile(
      path,
      undefined,
      `it is not valid JSON (${messageOf(error)}).`,
      'Use the file as its tool wrote it.',
    );
  }
  if ('results' in json)
    return parseHyperfine(path, checked(path, 'hyperfine JSON', hyperfineSchema, json), fileIsVariant);
  if ('dataItems' in json) return parsePerfData(path, checked(path, 'PerfData', perfDataSchema, json));
  throw badFile(path, undefined, 'this JSON has neither "results" nor "dataItems".', FORMATS_HINT);
}

function checked<T>(path: string, format: string, schema: z.ZodType<T>, json: object): T {
  const result = schema.safeParse(json);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const problem = `it is not valid ${format} at ${z.core.toDotPath(issue?.path ?? [])}: ${issue?.message}.`;
  throw badFile(path, undefined, problem, 'Use the file as its tool wrote it.');
}
