import type { Warning } from '../../base/warning.js';
import type { MetricInfo } from '../format.js';
import { NO_KUBERNETES } from '../no-kubernetes.js';
import { STANDARD_METRICS } from '../standard-metrics.js';
import { decimalMarkOf, parseNumber, type DecimalMark, type NumberCell } from './csv-numbers.js';
import { readTable, type Column, type Row } from './csv-table.js';
import { badFile, quoted, type Measurement, type ParsedFile } from './measurement.js';

const DIRECTIONS = new Map<string, MetricInfo['better']>([
  ['lower', 'lower'],
  ['higher', 'higher'],
]);
const BOOLEANS = new Map([
  ...['true', 'yes', 'y', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'n', '0'].map((word) => [word, false] as const),
]);
const NOT_MEASURED = /^(#?n\/?a|nan|null)$/i;
/** Once one row fills such a column, a blank in it would silently move a value elsewhere. */
const IDENTIFYING = ['run', 'round', 'variant', 'scenario'] as const;

/** Reads the long table that `trials.csv` is: a row per trial and metric. */
export function parseCsv(path: string, text: string, decimal?: DecimalMark): ParsedFile {
  const { rows, delimiter, warnings } = readTable(path, text);
  const required: Column[] = [
    ...IDENTIFYING.filter((column) => rows.some((row) => row[column])),
    'workload',
    'metric',
  ];
  const mark = decimal ?? decimalMarkOf(path, valueCells(rows), delimiter);
  const directions = statedDirections(path, rows);
  const lookAlikes = lookAlikeWarnings(path, rows);
  const units = new Map(
    [...new Set(rows.map(({ metric = '' }) => metric))].map((name) => [name, unitOf(name)]),
  );

  const measurements: Measurement[] = [];
  const valueless: number[] = [];
  for (const row of drain(rows)) {
    const { line, run, variant, scenario, workload = '', metric = '' } = row;
    const cell = NOT_MEASURED.test(row.value ?? '') ? undefined : row.value;
    if (cell === undefined) valueless.push(line);
    const blank = required.find((column) => row[column] === undefined);
    if (blank && cell === undefined) continue;
    if (blank)
      throw badFile(
        path,
        line,
        `the ${blank} is blank.`,
        'Fill it in, or delete the row if it is a total or a note.',
      );
    const value = cell === undefined ? undefined : parseNumber(cell, mark);
    if (cell !== undefined && value === undefined) {
      const hint = `Write a plain number with a decimal ${mark} and no unit, or leave the cell blank if it was not measured.`;
      throw badFile(path, line, `the value ${quoted(cell)} is not a number.`, hint);
    }
    measurements.push({
      line,
      run,
      round: roundOf(path, row),
      variant,
      scenario,
      workload,
      metric,
      value,
      unit: row.unit ?? units.get(metric)!,
      better: directions.get(`${workload}\0${metric}`) ?? 'lower',
      primary: choice(path, row, 'primary', BOOLEANS, 'true or false'),
      noKubernetes: row.note?.toLowerCase() === NO_KUBERNETES.toLowerCase(),
    });
  }
  if (valueless.length > 0) {
    const message = `${path}: ${valueless.length} row(s) have no value, the first on line ${valueless[0]}.`;
    warnings.push({ code: 'blank-values', message });
  }
  return { path, measurements, warnings: [...warnings, ...lookAlikes] };
}

/** Empties the list as it goes, so that millions of rows and their measurements are never all held at once. */
function* drain(rows: Row[]): Generator<Row> {
  rows.reverse();
  while (rows.length > 0) yield rows.pop()!;
}

function* valueCells(rows: readonly Row[]): Generator<NumberCell> {
  for (const { value = '', line } of rows) yield { text: value, line };
}

/** `Static` beside `static` is likely a slip, but `Mb` beside `MB` is not, so they stay apart. */
function lookAlikeWarnings(path: string, rows: readonly Row[]): Warning[] {
  return (['variant', 'scenario', 'workload', 'metric'] as const).flatMap((column) => {
    const spellings = new Map<string, string>();
    for (const name of new Set(rows.map((row) => row[column] ?? ''))) {
      const folded = name
        .normalize('NFKC')
        .toLowerCase()
        .replace(/\s|[.,;:]$/g, '');
      const other = spellings.get(folded);
      spellings.set(folded, name);
      if (!other) continue;
      const line = rows.find((row) => row[column] === name)?.line;
      const message = `${path}, line ${line}: the ${column} ${quoted(name)} is kept apart from ${quoted(other)}. If they are the same, spell them alike.`;
      return { code: 'look-alike-names', message };
    }
    return [];
  });
}

/** People often state a metric's direction on its first row only. */
function statedDirections(path: string, rows: readonly Row[]): Map<string, MetricInfo['better']> {
  const directions = new Map<string, MetricInfo['better']>();
  for (const row of rows) {
    const better = choice(path, row, 'better', DIRECTIONS, 'lower or higher');
    if (better) directions.set(`${row.workload}\0${row.metric}`, better);
  }
  for (const { workload, metric, better, line } of rows) {
    if (better && better.toLowerCase() !== directions.get(`${workload}\0${metric}`)) {
      const problem = `${quoted(metric ?? '')} is better ${better} here, and the opposite on a later line.`;
      throw badFile(path, line, problem, 'Give each metric one direction.');
    }
  }
  return directions;
}

function choice<T>(
  path: string,
  row: Row,
  column: Column,
  words: Map<string, T>,
  expected: string,
): T | undefined {
  const cell = row[column];
  if (cell === undefined) return undefined;
  const chosen = words.get(cell.toLowerCase());
  if (chosen !== undefined) return chosen;
  throw badFile(path, row.line, `${column} is ${quoted(cell)}.`, `Write ${expected}, or leave it blank.`);
}

function roundOf(path: string, { round, line }: Row): number | undefined {
  if (round === undefined) return undefined;
  if (/^\d{1,9}([.,]0{1,2})?$/.test(round)) return Number.parseInt(round, 10);
  const hint = 'Number the rounds 1, 2, 3, or delete the column if the variants did not run in rounds.';
  throw badFile(path, line, `the round ${quoted(round)} is not a whole number.`, hint);
}

function unitOf(metric: string): string {
  if (Object.hasOwn(STANDARD_METRICS, metric))
    return STANDARD_METRICS[metric as keyof typeof STANDARD_METRICS].unit;
  const rate = /([^_]+)_per_([^_]+)$/.exec(metric.slice(-64));
  return rate ? `${rate[1]}/${rate[2]}` : (/_(s|ms|us|ns|bytes|count|ratio)$/.exec(metric)?.[1] ?? '');
}
