import { z } from 'zod';
import { messageOf } from '../../base/errors.js';
import { groupBy } from '../../base/group-by.js';
import { printable } from '../../base/printable.js';
import { isRecord } from '../../base/record.js';
import { parseGoBenchmark } from './go-benchmark.js';
import { hyperfineSchemas, parseHyperfine1, parseHyperfine2 } from './hyperfine.js';
import { kubeBurnerSchema, parseKubeBurner } from './kube-burner.js';
import { badFile, type ParsedFile } from './measurement.js';
import { parsePerfData, perfDataSchema } from './perf-data.js';
import { FORMATS_HINT } from './text-blocks.js';

const AS_WRITTEN_HINT = 'Use the file as its tool wrote it.';

const goEventsSchema = z.array(z.object({ Package: z.string().optional(), Output: z.string().default('') }));

export function parseJson(path: string, text: string, fileIsVariant: boolean): ParsedFile {
  const documents = documentsIn(path, text);
  const [first] = documents;
  const checked = <T>(format: string, schema: z.ZodType<T>, json: unknown): T => {
    const result = schema.safeParse(json);
    if (result.success) return result.data;
    const [issue] = result.error.issues;
    const problem = `it is not valid ${format} at ${z.core.toDotPath(issue?.path ?? [])}: ${issue?.message}.`;
    throw badFile(path, undefined, problem, AS_WRITTEN_HINT);
  };
  const has = (key: string): boolean => isRecord(first) && key in first;

  if (has('metricName'))
    return parseKubeBurner(path, checked('kube-burner JSON', kubeBurnerSchema, documents), fileIsVariant);
  if (has('Action')) {
    // Events of different packages may alternate, and one line of output may take several.
    const events = groupBy(checked('go test JSON', goEventsSchema, documents), ({ Package }) => Package);
    return parseGoBenchmark(
      path,
      [...events.values()]
        .flat()
        .map(({ Output }) => Output)
        .join(''),
    );
  }
  if (!has('results') && !has('dataItems'))
    throw badFile(
      path,
      undefined,
      'this JSON has neither "results" nor "dataItems" nor "metricName".',
      FORMATS_HINT,
    );
  if (documents.length > 1)
    throw badFile(path, undefined, `it holds ${documents.length} reports.`, 'Give each a file of its own.');
  if (has('dataItems')) return parsePerfData(path, checked('PerfData', perfDataSchema, first));
  const { schema_version: version = 1 } = first as { schema_version?: unknown };
  if (version === 1)
    return parseHyperfine1(path, checked('hyperfine JSON', hyperfineSchemas[1], first), fileIsVariant);
  if (version === 2)
    return parseHyperfine2(path, checked('hyperfine JSON', hyperfineSchemas[2], first), fileIsVariant);
  const problem = `hyperfine's schema_version ${JSON.stringify(version).slice(0, 20)} is not supported, only 1 and 2.`;
  throw badFile(path, undefined, problem, 'Upgrade nodebench, or write the runs as a CSV.');
}

/** One value, the members of one list, or those of a value on each line. */
function documentsIn(path: string, text: string): unknown[] {
  try {
    return [JSON.parse(text) as unknown].flat();
  } catch (error) {
    try {
      return text.split('\n').flatMap((line): unknown => (line.trim() === '' ? [] : JSON.parse(line)));
    } catch {
      throw badFile(
        path,
        undefined,
        `it is not valid JSON (${printable(messageOf(error)).replace(/\s+/g, ' ')}).`,
        AS_WRITTEN_HINT,
      );
    }
  }
}
