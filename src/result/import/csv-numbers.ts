import { badFile, quoted } from './measurement.js';

export type DecimalMark = 'point' | 'comma';

export interface NumberCell {
  text: string;
  line: number;
}

const SPELLINGS = {
  point: /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[,\s'’]\d{3})+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  comma: /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,\d*)?|,\d+)(?:e[+-]?\d+)?$/i,
};

export function parseNumber(text: string, mark: DecimalMark): number | undefined {
  const signed = text.normalize('NFKC').replace('−', '-');
  if (!SPELLINGS[mark].test(signed)) return undefined;
  const plain =
    mark === 'point' ? signed.replace(/[,\s'’]/g, '') : signed.replace(/[.\s'’]/g, '').replace(',', '.');
  return Number.isFinite(Number(plain)) ? Number(plain) : undefined;
}

/**
 * One mark holds for a whole column, and a value such as 0,5 or 12.25 settles it. If all read both ways, as
 * 1,234 does, only the usual pairs are trusted: points between commas or tabs, commas between semicolons.
 */
export function decimalMarkOf(path: string, cells: Iterable<NumberCell>, delimiter: string): DecimalMark {
  let point: NumberCell | undefined;
  let comma: NumberCell | undefined;
  let unusual: NumberCell | undefined;
  for (const cell of cells) {
    const [asPoint, asComma] = [parseNumber(cell.text, 'point'), parseNumber(cell.text, 'comma')];
    if (asPoint === asComma) continue;
    if (asComma === undefined) point ??= cell;
    else if (asPoint === undefined) comma ??= cell;
    else if (cell.text.includes(delimiter === ';' ? '.' : ',')) unusual ??= cell;
  }
  if (point && comma) {
    const problem = `${quoted(comma.text)} has a decimal comma, but ${quoted(point.text)} on line ${point.line} has a decimal point.`;
    throw badFile(path, comma.line, problem, 'Write every value with the same decimal mark.');
  }
  if (point ?? comma) return point ? 'point' : 'comma';
  if (!unusual) return delimiter === ';' ? 'comma' : 'point';
  const readings = `${parseNumber(unusual.text, 'point')} or ${parseNumber(unusual.text, 'comma')}`;
  throw badFile(
    path,
    unusual.line,
    `${quoted(unusual.text)} could mean ${readings}.`,
    'Name the decimal mark with --decimal point or --decimal comma.',
  );
}
