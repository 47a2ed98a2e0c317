import { isRecord } from '../base/record.js';

export interface PrintedJson {
  /** Undefined when the text looks like JSON and is not. */
  value: unknown;
  text: string;
}

/** What Python, C and Go print for numbers that JSON cannot hold. */
export const NOT_FINITE = /^[+-]?(?:nan|inf|infinity)$/i;

// A string that is cut off ends with its line, which keeps each scan linear.
const STRING_OR_WORD = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[+-]?[a-z]+/gi;
const STRING_OR_BRACKET = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[[\]{}]/g;
const BRACKET_STEP = /^\[(?:(-?\d+)|"([^"]*)"|'([^']*)')\]/;

/** The objects and arrays that have a line, or several, to themselves, in the order in which they end. */
export function findJson(output: string): PrintedJson[] {
  // A progress bar ends in a bare carriage return.
  const lines = output.split(/[\r\n]/).map((line) => line.trim());
  const firstLines = multilineSpans(lines);
  const found: PrintedJson[] = [];
  for (const [index, line] of lines.entries()) {
    if (/^(?:\{\s*"|\[\s*[{"\d-].*\]$)/s.test(line)) found.push(parse(line));
    const first = firstLines.get(index);
    if (first === undefined) continue;
    const whole = parse(lines.slice(first, index + 1).join('\n'));
    // Brackets in ordinary output can pair up around lines that are JSON by themselves.
    if (whole.value !== undefined || /^\{\s*"/.test(whole.text)) found.push(whole);
  }
  return found;
}

/** Follows a path like `jobs[0].read.iops`. A key may hold dots, as fio's `percentile.99.000000` does. */
export function valueAt(value: unknown, path: string): unknown {
  if (path === '') return value;
  const rest = path.replace(/^\$?\.|^\$(?=\[)/, '');
  const [step, index, key, singleQuotedKey] = BRACKET_STEP.exec(rest) ?? [];
  if (step) {
    const child: unknown =
      Array.isArray(value) && index ? value.at(Number(index)) : own(value, key ?? singleQuotedKey);
    return valueAt(child, rest.slice(step.length));
  }
  for (const { index: end } of [...rest.matchAll(/[.[]|$/g)].toReversed()) {
    const child = own(value, rest.slice(0, end));
    const found = child === undefined ? undefined : valueAt(child, rest.slice(end));
    if (found !== undefined) return found;
  }
  return undefined;
}

export function own(value: unknown, key: string | undefined): unknown {
  return key && isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** The first line of each outermost bracket that spans whole lines, by its last line. */
function multilineSpans(lines: readonly string[]): Map<number, number> {
  const spans: { first: number; last: number }[] = [];
  const open: { line: number; column: number }[] = [];
  for (const [line, text] of lines.entries()) {
    for (const { 0: token, index: column } of text.matchAll(STRING_OR_BRACKET)) {
      if (token === '{' || token === '[') open.push({ line, column });
      if (token !== '}' && token !== ']') continue;
      const opener = open.pop();
      if (opener?.column !== 0 || opener.line === line || column !== text.length - 1) continue;
      while (spans.length > 0 && spans.at(-1)!.first > opener.line) spans.pop();
      spans.push({ first: opener.line, last: line });
    }
  }
  return new Map(spans.map(({ first, last }) => [last, first]));
}

function parse(text: string): PrintedJson {
  try {
    const quoted = text.replace(STRING_OR_WORD, (word) => (NOT_FINITE.test(word) ? `"${word}"` : word));
    return { value: JSON.parse(quoted), text };
  } catch {
    return { value: undefined, text };
  }
}
