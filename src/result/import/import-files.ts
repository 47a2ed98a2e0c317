import { join } from 'node:path';
import { NodebenchError } from '../../base/errors.js';
import type { Warning } from '../../base/warning.js';
import type { ResultSet } from '../format.js';
import { assembleSets } from './assemble.js';
import type { DecimalMark } from './csv-numbers.js';
import type { MetricChoices } from './describe-metrics.js';
import { badFile, trialCount, type ParsedFile, type Placed } from './measurement.js';
import { placeGroups, unlikeVariantWarnings } from './place.js';
import { readMeasurements } from './read-file.js';
import { writeSets } from './write-sets.js';

export interface ImportOptions extends MetricChoices {
  /** The folder for the result set, or for one result set per `run`. */
  out: string;
  /** For a CSV whose numbers can be read both ways. */
  decimal?: DecimalMark;
  /** Each file, or each folder of them, is a run of a history instead of a variant. */
  runs?: boolean;
}

const MAX_RUNS = 10_000;
const MAX_TRIALS = 1_000_000;

/** Turns other tools' files into result sets. Nothing is written unless every file can be read. */
export async function importFiles(
  paths: readonly string[],
  { out, decimal, runs = false, ...choices }: ImportOptions,
): Promise<ResultSet[]> {
  const fileIsVariant = paths.length > 1 && !runs;
  const files: ParsedFile[] = [];
  for (const path of paths) files.push(await readMeasurements(path, { decimal, fileIsVariant }));
  if (!runs) for (const column of ['run', 'rounds'] as const) requireInAllOrNone(files, column);

  const groups = placeGroups(files, runs);
  refuseTooMany(groups);
  const warnings = [
    ...files.flatMap((file) => file.warnings),
    ...unlikeVariantWarnings(groups),
    ...(fileIsVariant ? pairingWarnings(files) : []),
  ];
  const sets = assembleSets(groups, choices, warnings).map(({ run, trials }) => {
    const folder = run.sequence === undefined ? '' : `run-${String(run.sequence + 1).padStart(4, '0')}`;
    return { directory: join(out, folder), run, trials, warnings: [] };
  });

  await writeSets(out, sets);
  return sets;
}

function refuseTooMany(groups: readonly Placed[]): void {
  const runs = new Set(groups.map(({ run }) => run)).size;
  if (runs > MAX_RUNS) {
    const hint =
      'A run is a whole experiment, such as one night. Its repetitions belong in the round column.';
    throw new NodebenchError('input', `${runs} runs are over the limit of ${MAX_RUNS}.`, { hint });
  }
  const trials = groups.reduce((sum, group) => sum + trialCount(group), 0);
  if (trials <= MAX_TRIALS) return;
  throw new NodebenchError('input', `${trials} trials are over the limit of ${MAX_TRIALS}.`, {
    hint: 'Import fewer, or one summary of each batch.',
  });
}

function requireInAllOrNone(files: readonly ParsedFile[], key: 'run' | 'rounds'): void {
  const having = files.find(({ groups }) => groups[0]?.[key] !== undefined);
  const lacking = files.find(({ groups }) => groups[0]?.[key] === undefined);
  if (!having || !lacking) return;
  const problem = `it has no ${key === 'run' ? 'run' : 'round'} column, but ${having.path} has.`;
  throw badFile(lacking.path, undefined, problem, 'Give the column to every file or to none.');
}

function pairingWarnings(files: readonly ParsedFile[]): Warning[] {
  if (files[0]?.groups[0]?.rounds === undefined) return [];
  const message =
    'Rounds of the same number in different files are paired. If the files come from separate runs, delete the round column.';
  return [{ code: 'rounds-across-files', message }];
}
