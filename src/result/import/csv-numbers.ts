import { badFile, quoted, type Series } from './measurement.js';

export type DecimalMark = 'point' | 'comma';

interface NumberCell {
  text: string;
  line: number;
}

const PLAIN = /^-?\d+(?:\.\d+)?(?:e[+-]?\d{1,2})?$/;
const SPELLINGS = {
  point: /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[,\s'’]\d{3})+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  comma: /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,\d*)?|,\d+)(?:e[+-]?\d+)?$/i,
};

/**
 * One mark holds for a whole column, and a value such as 0,5 or 12.25 settles it. If all read both ways, as
 * 1,234 does, only the usual pairs are trusted: points between commas or tabs, commas between semicolons.
 */
export class NumberColumn {
  readonly #path: string;
  readonly #usual: DecimalMark;
  #mark: DecimalMark | undefined;
  #settledBy: NumberCell | undefined;
  #unusual: NumberCell | undefined;
  /** For each series, by trial: the comma's reading of the values that are stored in the point's. */
  readonly #withComma = new Map<Series, number[]>();

  constructor(path: string, delimiter: string, mark: DecimalMark | undefined) {
    this.#path = path;
    this.#usual = delimiter === ';' ? 'comma' : 'point';
    this.#mark = mark;
  }

  /** Whether any value so far had a fraction or a separator. */
  get hasMarks(): boolean {
    return this.#settledBy !== undefined || this.#withComma.size > 0;
  }

  store(series: Series, trial: number, text: string, line: number): void {
    if (this.#mark) {
      series.values[trial] = parseNumber(text, this.#mark) ?? this.#refuse({ text, line });
      return;
    }
    const [point, comma] = [parseNumber(text, 'point'), parseNumber(text, 'comma')];
    series.values[trial] = point ?? comma ?? this.#refuse({ text, line });
    if (point === comma) return;
    if (point === undefined || comma === undefined) {
      this.#settledBy = { text, line };
      this.#settle(point === undefined ? 'comma' : 'point');
      return;
    }
    if (!this.#withComma.has(series)) this.#withComma.set(series, []);
    this.#withComma.get(series)![trial] = comma;
    if (text.includes(this.#usual === 'comma' ? '.' : ',')) this.#unusual ??= { text, line };
  }

  finish(): void {
    if (this.#mark) return;
    if (!this.#unusual) return this.#settle(this.#usual);
    const { text, line } = this.#unusual;
    const problem = `${quoted(text)} could mean ${parseNumber(text, 'point')} or ${parseNumber(text, 'comma')}.`;
    throw badFile(
      this.#path,
      line,
      problem,
      'Name the decimal mark with --decimal point or --decimal comma.',
    );
  }

  #settle(mark: DecimalMark): void {
    this.#mark = mark;
    if (mark === 'point') return;
    for (const [{ values }, readings] of this.#withComma)
      readings.forEach((value, trial) => (values[trial] = value));
  }

  #refuse({ text, line }: NumberCell): never {
    const other = this.#mark === 'point' ? 'comma' : 'point';
    if (this.#settledBy && parseNumber(text, other) !== undefined) {
      const problem = `${quoted(text)} has a decimal ${other}, but ${quoted(this.#settledBy.text)} on line ${this.#settledBy.line} has a decimal ${this.#mark}.`;
      throw badFile(this.#path, line, problem, 'Write every value with the same decimal mark.');
    }
    const hint = `Write a plain number with a decimal ${this.#mark ?? this.#usual} and no unit, or leave the cell blank if it was not measured.`;
    throw badFile(this.#path, line, `the value ${quoted(text)} is not a number.`, hint);
  }
}

function parseNumber(text: string, mark: DecimalMark): number | undefined {
  if (mark === 'point' && text.length < 100 && PLAIN.test(text)) return Number(text);
  const signed = text.normalize('NFKC').replace('−', '-');
  if (!SPELLINGS[mark].test(signed)) return undefined;
  const plain =
    mark === 'point' ? signed.replace(/[,\s'’]/g, '') : signed.replace(/[.\s'’]/g, '').replace(',', '.');
  return Number.isFinite(Number(plain)) ? Number(plain) : undefined;
}
