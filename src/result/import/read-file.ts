import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { hasErrno, messageOf } from '../../base/errors.js';
import type { DecimalMark } from './csv-numbers.js';
import { parseCsv } from './csv.js';
import { looksLikeGoBenchmark, parseGoBenchmark } from './go-benchmark.js';
import { hyperfineSchema, parseHyperfine } from './hyperfine.js';
import { badFile, type ParsedFile } from './measurement.js';
import { parsePerfData, perfDataSchema } from './perf-data.js';

const MAX_MIB = 32;
const MAX_BYTES = MAX_MIB * 2 ** 20;
const FORMATS_HINT = 'Import reads CSV, Go benchmark text, hyperfine --export-json and PerfData JSON.';

/** The content tells the format, since these tools' files go by any name. */
export async function readMeasurements(
  path: string,
  { decimal, fileIsVariant }: { decimal?: DecimalMark; fileIsVariant: boolean },
): Promise<ParsedFile> {
  const text = await readText(path);
  if (text.trim() === '') throw badFile(path, undefined, 'the file is empty.', FORMATS_HINT);
  let parsed: ParsedFile;
  if (/^\s*(\{|\[\s*[{\]])/.test(text)) parsed = parseJson(path, text, fileIsVariant);
  else parsed = looksLikeGoBenchmark(text) ? parseGoBenchmark(path, text) : parseCsv(path, text, decimal);
  if (parsed.measurements.some(({ value }) => value !== undefined)) return parsed;
  throw badFile(path, undefined, 'it holds no values.', 'Import the file of a run that measured something.');
}

async function readText(path: string): Promise<string> {
  // Reading one byte past the limit bounds pipes too, which have no size to ask for.
  const bytes = await buffer(createReadStream(path, { end: MAX_BYTES })).catch((error: unknown) => {
    const problem = hasErrno(error, 'ENOENT') ? 'no such file.' : `cannot be read (${messageOf(error)}).`;
    throw badFile(path, undefined, problem, `Name a file. ${FORMATS_HINT}`);
  });
  if (bytes.length > MAX_BYTES) {
    throw badFile(
      path,
      undefined,
      `it is over the limit of ${MAX_MIB} MiB.`,
      'Keep fewer metrics. A folder that nodebench wrote needs no import: give it to compare as it is.',
    );
  }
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
