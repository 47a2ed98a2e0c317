import { printable } from '../base/printable.js';
import { isRecord } from '../base/record.js';
import type { Warning } from '../base/warning.js';
import { cannotBeNegative } from '../result/units.js';
import type { OutputRules } from '../job/output-rules.js';
import { findJson, NOT_FINITE, own, valueAt, type PrintedJson } from './printed-json.js';

const MAX_LABELS = 20;
const MAX_LABEL_LENGTH = 200;
const MAX_QUOTE_LENGTH = 80;

export interface WorkloadOutput {
  /** Undefined for a declared metric that the output lacks, or that cannot be read. */
  metrics: Record<string, number | undefined>;
  /** Why each undefined metric is so. */
  missing: Record<string, string>;
  /** The reason for an invalid trial, when a metric that is not optional is undefined. */
  metricProblem?: string;
  labels: Record<string, string>;
  /** When it says that its timed part began and ended. */
  timedPart?: { from: number; until: number };
  /** Undefined when the answer is right, or the workload has no check. */
  answer?: { stated: boolean; problem: string };
  /** `pattern-matches-many` and `pattern-cuts-number`. They hold no figures, so every trial gives the same ones. */
  warnings: Warning[];
}

/** Stands for a field whose last mention is in JSON that does not parse. An earlier value must not count. */
class BrokenJson {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** Where a metric is printed more than once, the last one counts. */
export function parseOutput({ metrics, check }: OutputRules, output: string): WorkloadOutput {
  const json = findJson(output);
  const result: WorkloadOutput = {
    metrics: {},
    missing: {},
    labels: readLabels(json, metrics),
    answer: checkAnswer(check, json, output),
    warnings: [],
  };
  const [from, until] = [lastField(json, 'timed_from_s'), lastField(json, 'timed_until_s')];
  if (typeof from === 'number' && typeof until === 'number') result.timedPart = { from, until };
  const absent: string[] = [];
  const unreadable: string[] = [];
  for (const [name, { field = name, pattern, unit, optional }] of Object.entries(metrics)) {
    const printed = pattern ? lastMatch(name, pattern, output, result.warnings) : lastField(json, field);
    const number = readNumber(printed, cannotBeNegative(name, unit));
    result.metrics[name] = typeof number === 'number' ? number : undefined;
    if (typeof number === 'number') continue;
    result.missing[name] = number === undefined ? 'the workload did not print it' : `it is ${number}`;
    if (optional) continue;
    if (number === undefined) absent.push(name);
    else unreadable.push(`its ${name} is ${number}`);
  }
  const problems = absent.length > 0 ? [...unreadable, `its output lacks ${absent.join(', ')}`] : unreadable;
  if (problems.length > 0) result.metricProblem = problems.join('; ');
  return result;
}

function lastMatch(name: string, pattern: string, output: string, warnings: Warning[]): string | undefined {
  const matches = [...output.matchAll(new RegExp(pattern, 'gm'))];
  const match = matches.at(-1);
  if (matches.length > 1) {
    warnings.push({
      code: 'pattern-matches-many',
      message: `The pattern of ${name} matches more than once, and the last match counts. Narrow it if you mean another.`,
    });
  }
  const number = match?.[1];
  if (!match || !number) return number;
  const end = match.index + match[0].length;
  const before = match[0].startsWith(number) ? output.slice(Math.max(0, match.index - 3), match.index) : '';
  const after = match[0].endsWith(number) ? output.slice(end, end + 3) : '';
  if (/(?:\d[.,]?|\de[+-]|\s-)$/i.test(before) || /^(?:[.,]?|e[+-]?)\d/i.test(after)) {
    warnings.push({
      code: 'pattern-cuts-number',
      message: `The pattern of ${name} seems to take only part of a number, which goes on with a comma, point, sign or exponent. Check it against the trial's log.`,
    });
  }
  return number;
}

/** A top-level key of exactly that name goes before a path. */
function lastField(json: readonly PrintedJson[], field: string): unknown {
  const isPlain = json.some(({ value }) => own(value, field) !== undefined);
  const topKey = isPlain ? field : /[^$.[\]"']+/.exec(field)?.[0];
  for (const { value, text } of json.toReversed()) {
    if (value === undefined && text.includes(`"${topKey}":`)) return new BrokenJson(text);
    const found = isPlain ? own(value, field) : valueAt(value, field);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** The number, or what stands in its place. */
function readNumber(printed: unknown, isTime: boolean): number | string | undefined {
  if (printed === undefined) return undefined;
  if (printed instanceof BrokenJson) return quote(printed);
  const number = typeof printed === 'string' && printed.trim() !== '' ? Number(printed) : printed;
  if (typeof number === 'number' && Number.isFinite(number))
    return number < 0 && isTime ? `${number}, and a time cannot be negative` : number;
  if (typeof printed === 'string' && /\d,\d/.test(printed))
    return `${quote(printed)}, but a number needs a decimal point and no thousands separators`;
  return `${quote(printed)}, which is not a finite number`;
}

function quote(value: unknown): string {
  const shorten = (text: string): string =>
    printable(text.length > MAX_QUOTE_LENGTH ? `${text.slice(0, MAX_QUOTE_LENGTH)}…` : text);
  if (value instanceof BrokenJson)
    return `in JSON that does not parse: ${shorten(value.text.replaceAll('\n', ' '))}`;
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'a list' : 'an object';
  return shorten(typeof value === 'number' ? String(value) : JSON.stringify(value));
}

/** A tool's long report holds dates and paths that differ in every trial, so only single lines give labels. */
function readLabels(json: readonly PrintedJson[], metrics: OutputRules['metrics']): Record<string, string> {
  const fields = new Map(
    json.flatMap(({ value, text }) => (isRecord(value) && !text.includes('\n') ? Object.entries(value) : [])),
  );
  const labels = [...fields]
    .filter(
      ([name, value]) =>
        name === 'threads' ||
        (typeof value === 'string' &&
          !NOT_FINITE.test(value) &&
          name !== 'reason' &&
          !Object.hasOwn(metrics, name)),
    )
    .slice(0, MAX_LABELS)
    .map(
      ([name, value]) => [name.slice(0, MAX_LABEL_LENGTH), String(value).slice(0, MAX_LABEL_LENGTH)] as const,
    );
  return Object.fromEntries(labels);
}

function checkAnswer(
  check: OutputRules['check'],
  json: readonly PrintedJson[],
  output: string,
): WorkloadOutput['answer'] {
  const verdict = check?.field ? lastField(json, check.field) : true;
  if (verdict === undefined)
    return { stated: false, problem: `its output has no JSON field ${check?.field}` };
  if (verdict !== true) {
    const reason = lastField(json, 'reason');
    return {
      // JSON that is cut off more likely means a crash, which the exit status explains better.
      stated: !(verdict instanceof BrokenJson),
      problem: typeof reason === 'string' ? reason : `${check?.field} is ${quote(verdict)}`,
    };
  }
  if (check?.pattern && !new RegExp(check.pattern, 'm').test(output)) {
    return { stated: false, problem: `its output does not match /${check.pattern}/` };
  }
  return undefined;
}
