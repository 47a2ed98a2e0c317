import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { hasErrno, messageOf, NodebenchError } from '../../base/errors.js';
import { badFile } from './measurement.js';

// Room for the trials.csv of the largest job that can be planned, within Node's default heap.
const MAX_MIB = 256;
const MAX_LINES = 4_000_000;
const CHUNK_BYTES = 100_000;
export const MIB = 2 ** 20;
export const FORMATS_HINT =
  "Import reads CSV, Go benchmark text, hyperfine --export-json, PerfData JSON and kube-burner's pod latencies.";

/** A file's text in blocks of whole lines, each of which ends in \n whatever it ended in before. */
export async function* textBlocks(path: string): AsyncGenerator<string, void> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let [bytes, lines, rest, endedInReturn] = [0, 0, '', false];
  try {
    if ((await stat(path)).size > MAX_MIB * MIB) throw tooLarge(path, `${MAX_MIB} MiB`);
    for await (const chunk of createReadStream(path, {
      highWaterMark: CHUNK_BYTES,
    }) as AsyncIterable<Buffer>) {
      // A pipe has no size to ask for.
      if ((bytes += chunk.length) > MAX_MIB * MIB) throw tooLarge(path, `${MAX_MIB} MiB`);
      const decoded = decoder.decode(chunk, { stream: true });
      const text = decoded.slice(endedInReturn && decoded.startsWith('\n') ? 1 : 0).replace(/\r\n?/g, '\n');
      endedInReturn = decoded.endsWith('\r');
      for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
      if (lines > MAX_LINES) throw tooLarge(path, `${MAX_LINES} lines`);
      const end = text.lastIndexOf('\n') + 1;
      if (end > 0) yield rest + text.slice(0, end);
      rest = end > 0 ? text.slice(end) : rest + text;
    }
    rest += decoder.decode();
  } catch (error) {
    throw unreadable(path, error);
  }
  if (rest) yield `${rest}\n`;
}

export function tooLarge(path: string, limit: string): NodebenchError {
  const hint =
    'Keep fewer metrics. A folder that nodebench wrote needs no import: give it to compare as it is.';
  return badFile(path, undefined, `it is over the limit of ${limit}.`, hint);
}

function unreadable(path: string, error: unknown): NodebenchError {
  if (error instanceof NodebenchError) return error;
  if (hasErrno(error, 'ERR_ENCODING_INVALID_ENCODED_DATA'))
    return badFile(
      path,
      undefined,
      'it is not UTF-8 text.',
      'Save it as UTF-8; in a spreadsheet, as "CSV UTF-8".',
    );
  const problem = hasErrno(error, 'ENOENT') ? 'no such file.' : `cannot be read (${messageOf(error)}).`;
  return badFile(path, undefined, problem, `Name a file. ${FORMATS_HINT}`);
}
