import type { Warning } from '../../base/warning.js';
import { NO_KUBERNETES } from '../no-kubernetes.js';
import { NumberColumn, type DecimalMark } from './csv-numbers.js';
import { forEachRecord } from './csv-records.js';
import { SeriesIndex, type Destination } from './csv-series.js';
import { columnPositions, ignoredColumnWarnings, isDataRow, type Column, type Header } from './csv-table.js';
import { badFile, getOrAdd, placeIn, quoted, type ParsedFile, type TrialGroup } from './measurement.js';

const NO_NUMBER = /^(?:#?n\/?a|null|-?nan|)$/i;
/** Once one row fills such a column, a blank in it would silently move a value elsewhere. */
const IDENTIFYING = ['run', 'round', 'variant', 'scenario'] as const;
/** Digits alone in one of these, straight after a whole value, are more likely the rest of the value. */
const WORDY_COLUMN = /^(?:unit|notes?|comments?|remarks?|description|)$/;

/** Reads the long table that `trials.csv` is, a row per trial and metric, from the blocks that follow its header. */
export async function parseCsv(
  path: string,
  header: Header,
  blocks: AsyncIterable<string>,
  decimal?: DecimalMark,
): Promise<ParsedFile> {
  const { delimiter, names } = header;
  const at = columnPositions(path, header);
  const index = new SeriesIndex(path, at);
  const numbers = new NumberColumn(path, delimiter, decimal);
  const maySplit = delimiter === ',' && decimal !== 'point' && ![at.round, at.run].includes(at.value + 1);
  const blankLines = new Map<Column, number>();
  const valueless = { count: 0, line: 0 };
  let split: { text: string; line: number } | undefined;
  let noKubernetes = false;
  let lastRound: { text: string; round?: number } = { text: '' };

  await forEachRecord(path, blocks, { delimiter, firstLine: header.line + 1 }, (cells, line) => {
    if (!isDataRow(path, header, cells, line)) return;
    const cell = (position: number): string => (position < 0 ? '' : (cells[position]?.trim() ?? ''));
    const text = cell(at.value);
    if (maySplit && !split && /^\d[\d.]*$/.test(cell(at.value + 1)) && /^-?\d+$/.test(text))
      split = { text: `${text},${cell(at.value + 1)}`, line };
    if (split && at.better === at.value + 1) throw splitValue(path, split);
    if (cell(at.round) !== lastRound.text)
      lastRound = { text: cell(at.round), round: roundOf(path, cell(at.round), line) };
    const { round } = lastRound;
    const destination = index.destinationOf(cells, round !== undefined, line);
    const { series, blanks } = destination;
    if (NO_NUMBER.test(text)) {
      const isBlank = !/nan/i.test(text);
      if (isBlank) valueless.count++;
      if (isBlank) valueless.line ||= line;
      if (!blanks.includes('workload') && !blanks.includes('metric'))
        series.values[trialOf(path, destination, round, line)] = isBlank ? null : NaN;
      return;
    }
    for (const column of blanks) {
      if (column === 'workload' || column === 'metric') throw blankCell(path, column, line);
      if (!blankLines.has(column)) blankLines.set(column, line);
    }
    if (round === undefined && !blankLines.has('round')) blankLines.set('round', line);
    numbers.store(series, trialOf(path, destination, round, line), text, line);
    noKubernetes ||= at.note >= 0 && cell(at.note).toLowerCase() === NO_KUBERNETES.toLowerCase();
  });

  const { groups } = index;
  const filled = IDENTIFYING.filter((column) => groups.some((group) => fills(group, column)));
  const blank = filled.find((column) => blankLines.has(column));
  if (blank) throw blankCell(path, blank, blankLines.get(blank));
  const nextName = names[at.value + 1] ?? '';
  if (split && (nextName === 'unit' || (!numbers.hasMarks && WORDY_COLUMN.test(nextName))))
    throw splitValue(path, split);
  const warnings: Warning[] = [...ignoredColumnWarnings(path, header), ...index.lookAlikeWarnings()];
  if (split && (WORDY_COLUMN.test(nextName) || (!numbers.hasMarks && at.primary !== at.value + 1))) {
    const message = `${placeIn(path, split.line)}: ${quoted(split.text)} is read as a whole value and a cell of ${quoted(nextName)}. If it is one value with a decimal comma, put quotes around it.`;
    warnings.push({ code: 'split-value', message });
  }
  numbers.finish();
  if (valueless.count > 0) {
    const message = `${path}: ${valueless.count} row(s) have no value, the first on line ${valueless.line}.`;
    warnings.push({ code: 'blank-values', message });
  }
  // What is dropped here holds no value: it came from totals and notes.
  for (const { series } of groups) series.delete('');
  const named = groups.filter(
    (group) => group.workload && group.series.size > 0 && filled.every((column) => fills(group, column)),
  );
  return { path, groups: named, noKubernetes, warnings };
}

function fills(group: TrialGroup, column: (typeof IDENTIFYING)[number]): boolean {
  return (column === 'round' ? group.rounds : group[column]) !== undefined;
}

/** Without rounds, the nth value of each metric goes to the nth trial. */
function trialOf(path: string, destination: Destination, round: number | undefined, line: number): number {
  const { metric, group, series, trialOfRound } = destination;
  if (round === undefined) return series.values.length;
  const trial = getOrAdd(trialOfRound, round, () => group.rounds!.push({ round, line }) - 1);
  if (series.values[trial] === undefined) return trial;
  const variant = group.variant === undefined ? '' : ` under ${quoted(group.variant)}`;
  const problem = `round ${round} has a second ${quoted(metric)} for ${quoted(group.workload)}${variant}.`;
  const hint = 'Keep one value a round, or tell them apart with a variant, scenario or run column.';
  throw badFile(path, line, problem, hint);
}

function roundOf(path: string, cell: string, line: number): number | undefined {
  if (cell === '') return undefined;
  const digits = cell.normalize('NFKC').replace(/[.,]0{1,2}$/, '');
  if (/^\d{1,9}(?:\.\d+(?=e))?(?:e\+0?\d)?$/i.test(digits) && Number.isInteger(Number(digits)))
    return Number(digits);
  const hint = 'Number the rounds 1, 2, 3, or delete the column if the variants did not run in rounds.';
  throw badFile(path, line, `the round ${quoted(cell)} is not a whole number.`, hint);
}

function blankCell(path: string, column: Column, line: number | undefined): Error {
  return badFile(
    path,
    line,
    `the ${column} is blank.`,
    'Fill it in, or delete the row if it is a total or a note.',
  );
}

function splitValue(path: string, { text, line }: { text: string; line: number }): Error {
  const problem = `${quoted(text)} may be one value with a decimal comma or a thousands separator, which falls into two cells.`;
  return badFile(
    path,
    line,
    problem,
    'Put quotes around such values. If the cells are right, pass --decimal point.',
  );
}
