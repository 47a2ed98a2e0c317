import { NodebenchError } from '../../base/errors.js';
import type { Warning } from '../../base/warning.js';
import type { MetricInfo } from '../format.js';

/** One metric of a group's trials. */
export interface Series {
  /** Like the next three, only where the file states it. */
  unit?: string;
  better?: MetricInfo['better'];
  primary?: boolean;
  exact?: boolean;
  /** What else tells the direction, where the metric's name is only a statistic such as `Perc99`. */
  subject?: string;
  /** Where it is first named, for messages. */
  line?: number;
  /** By trial. Null where the file says that it was not measured, and a hole where it says nothing. */
  values: (number | null)[];
}

/** The trials of one workload under one variant. Every importer reduces its format to these, held by column. */
export interface TrialGroup {
  run?: string;
  /** Absent when the file as a whole is the variant. */
  variant?: string;
  scenario?: string;
  workload: string;
  /** Goes before the workload's name where that alone would be ambiguous. */
  namespace?: string;
  /** What it ran on, in the file's own words. */
  machine?: Record<string, string>;
  startedAt?: string;
  series: Map<string, Series>;
  /** By trial. Absent when the trials are not paired. */
  rounds?: { round: number; line: number }[];
  /** By trial: why it must not be counted. */
  failures?: (string | undefined)[];
}

export interface ParsedFile {
  path: string;
  /** Set by tools that write several files a night, so that each has a history of its own. */
  job?: string;
  noKubernetes?: boolean;
  groups: TrialGroup[];
  warnings: Warning[];
}

/** A group that knows its file and its variant. */
export interface Placed extends TrialGroup {
  file: ParsedFile;
  variant: string;
}

export function getOrAdd<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

export function trialCount({ series, failures = [] }: TrialGroup): number {
  let count = failures.length;
  for (const { values } of series.values()) count = Math.max(count, values.length);
  return count;
}

/** Undefined for a missing or unreadable time. */
export function isoTime(time: string | number | undefined): string | undefined {
  const date = new Date(time ?? NaN);
  return date.getTime() > 0 ? date.toISOString() : undefined;
}

export function badFile(
  path: string,
  line: number | undefined,
  problem: string,
  hint: string,
): NodebenchError {
  return new NodebenchError('input', `${placeIn(path, line)}: ${problem}`, { hint });
}

export function placeIn(path: string, line: number | undefined): string {
  return line === undefined ? path : `${path}, line ${line}`;
}

/** A cell or word as messages show it, cut short so that a runaway quote cannot fill the screen. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

export function quotedList(texts: Iterable<string>): string {
  const all = [...new Set(texts)];
  const shown = all.slice(0, 5).map(quoted).join(', ');
  return all.length > 5 ? `${shown} and ${all.length - 5} more` : shown;
}

/** A unit as the end of a metric's name: `ns/op` as `ns_per_op`. */
export function unitSuffix(unit: string): string {
  return unit.replaceAll('/', '_per_');
}
