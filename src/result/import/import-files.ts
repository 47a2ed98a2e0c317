import { basename, extname, join } from 'node:path';
import { NodebenchError } from '../../base/errors.js';
import { groupBy } from '../../base/group-by.js';
import type { Warning } from '../../base/warning.js';
import type { ResultSet } from '../format.js';
import { claimResultFolder, writeRun, writeTrials } from '../writer.js';
import { assembleSets, type Placed } from './assemble.js';
import type { DecimalMark } from './csv-numbers.js';
import { badFile, quoted, type ParsedFile } from './measurement.js';
import { readMeasurements } from './read-file.js';

export interface ImportOptions {
  /** The folder for the result set, or for one result set per `run`. */
  out: string;
  /** For a CSV whose numbers can be read both ways. */
  decimal?: DecimalMark;
}

const MAX_RUNS = 10_000;
const MAX_TRIALS = 1_000_000;
const WRITES_AT_ONCE = 32;
const TAKEN_HINT = 'Give --out a new folder.';

/** Turns other tools' files into result sets. Nothing is written unless every file can be read. */
export async function importFiles(
  paths: readonly string[],
  { out, decimal }: ImportOptions,
): Promise<ResultSet[]> {
  const files: ParsedFile[] = [];
  for (const path of paths)
    files.push(await readMeasurements(path, { decimal, fileIsVariant: paths.length > 1 }));
  for (const column of ['run', 'round'] as const) requireInAllOrNone(files, column);

  const names = variantNames(paths);
  const measurements = files.flatMap((file, position) =>
    place(file, names[position] ?? '', files.length > 1),
  );
  refuseTooMany(measurements);
  const warnings = [...files.flatMap((file) => file.warnings), ...pairingWarnings(files)];
  const sets = assembleSets(measurements, warnings).map(({ run, trials }) => {
    const folder = run.sequence === undefined ? '' : `run-${String(run.sequence + 1).padStart(4, '0')}`;
    return { directory: join(out, folder), run, trials, warnings: [] };
  });

  const folders = [...new Set([out, ...sets.map(({ directory }) => directory)])];
  await inBatches(folders, (directory) => claimResultFolder(directory, TAKEN_HINT));
  await inBatches(sets, async ({ directory, run, trials }) => {
    // run.json marks a result set, so it comes last.
    await writeTrials(directory, trials);
    await writeRun(directory, run);
  });
  return sets;
}

function refuseTooMany(measurements: readonly Placed[]): void {
  const runs = new Set(measurements.map(({ run }) => run)).size;
  if (runs > MAX_RUNS) {
    const hint =
      'A run is a whole experiment, such as one night. Its repetitions belong in the round column.';
    throw new NodebenchError('input', `${runs} runs are over the limit of ${MAX_RUNS}.`, { hint });
  }
  // A trial holds one value of each metric.
  for (const [metric, { length }] of groupBy(measurements, (each) => each.metric)) {
    if (length <= MAX_TRIALS) continue;
    const message = `${length} trials of ${quoted(metric)} are over the limit of ${MAX_TRIALS}.`;
    throw new NodebenchError('input', message, { hint: 'Import fewer, or one summary of each batch.' });
  }
}

/** Each file is synced to disk, and waiting for a thousand of them one by one takes most of an import. */
async function inBatches<Item>(items: readonly Item[], action: (item: Item) => Promise<void>): Promise<void> {
  for (let start = 0; start < items.length; start += WRITES_AT_ONCE) {
    await Promise.all(items.slice(start, start + WRITES_AT_ONCE).map(action));
  }
}

function requireInAllOrNone(files: readonly ParsedFile[], column: 'run' | 'round'): void {
  const having = files.find(({ measurements }) => measurements[0]?.[column] !== undefined);
  const lacking = files.find(({ measurements }) => measurements[0]?.[column] === undefined);
  if (!having || !lacking) return;
  const problem = `it has no ${column} column, but ${having.path} has.`;
  throw badFile(lacking.path, undefined, problem, 'Give the column to every file or to none.');
}

/** The shortest kind of name that tells the files apart. */
function variantNames(paths: readonly string[]): string[] {
  const stem = (path: string): string => basename(path, extname(path));
  const folder = (path: string): string => basename(join(path, '..'));
  for (const nameOf of [stem, folder, (path: string) => path]) {
    const names = paths.map(nameOf);
    if (new Set(names).size === paths.length) return names;
  }
  throw new NodebenchError('input', 'The same file is named twice.', {
    hint: 'Each file is a variant: name each once.',
  });
}

function place({ path, measurements }: ParsedFile, fileName: string, fileIsVariant: boolean): Placed[] {
  const holdsSeveral = measurements.some(({ variant }) => variant !== measurements[0]?.variant);
  const variantOf = (own: string | undefined): string => {
    // Not the file's name, which often holds a date and would start a new series of history every night.
    if (!fileIsVariant) return own ?? 'default';
    return holdsSeveral ? `${fileName}/${own}` : fileName;
  };
  return measurements.map((measurement) =>
    Object.assign(measurement, { path, variant: variantOf(measurement.variant) }),
  );
}

function pairingWarnings(files: readonly ParsedFile[]): Warning[] {
  if (files.length < 2 || files[0]?.measurements[0]?.round === undefined) return [];
  const message =
    'Rounds of the same number in different files are paired. If the files come from separate runs, delete the round column.';
  return [{ code: 'rounds-across-files', message }];
}
