import { NodebenchError } from '../../base/errors.js';
import type { Warning } from '../../base/warning.js';
import type { MetricInfo } from '../format.js';

/** One number from another tool's file. Every importer reduces its format to these. */
export interface Measurement extends MetricInfo {
  /** Where it came from, for messages. */
  line?: number;
  run?: string;
  round?: number;
  /** Absent when the file as a whole is the variant. */
  variant?: string;
  scenario?: string;
  workload: string;
  metric: string;
  /** Undefined when the file says that it was not measured. */
  value: number | undefined;
  primary?: boolean;
  /** Why its trial must not be counted. */
  failure?: string;
  noKubernetes?: boolean;
}

export interface ParsedFile {
  path: string;
  measurements: Measurement[];
  warnings: Warning[];
}

export function badFile(
  path: string,
  line: number | undefined,
  problem: string,
  hint: string,
): NodebenchError {
  return new NodebenchError('input', `${path}${line === undefined ? '' : `, line ${line}`}: ${problem}`, {
    hint,
  });
}

/** A cell or word as messages show it, cut short so that a runaway quote cannot fill the screen. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

/** Rates are better high. Other tools state no direction, and nearly all else that they measure is a cost. */
export function directionOfUnit(unit: string): MetricInfo['better'] {
  return /(\/(s|sec|min)|^qps)$/i.test(unit) ? 'higher' : 'lower';
}

/** A unit as the end of a metric's name: `ns/op` as `ns_per_op`. */
export function unitSuffix(unit: string): string {
  return unit.replaceAll('/', '_per_');
}
