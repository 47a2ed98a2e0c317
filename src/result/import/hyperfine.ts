import { z } from 'zod';
import type { Warning } from '../../base/warning.js';
import {
  getOrAdd,
  isoTime,
  quotedList,
  type ParsedFile,
  type Series,
  type TrialGroup,
} from './measurement.js';

const quantitySchema = z.object({ value: z.number(), unit: z.string().default('count') });

export const hyperfineSchemas = {
  1: z.object({
    results: z.array(
      z.object({
        command: z.string(),
        times: z.array(z.number(), 'expected the time of each run; a mean alone cannot be tested'),
        memory_usage_byte: z.array(z.number()).nullish(),
        exit_codes: z.array(z.number().nullable()).optional(),
      }),
    ),
  }),
  2: z.object({
    metadata: z.object({ start_time: z.string().optional() }).optional(),
    primary_metric: z.string().optional(),
    results: z.array(
      z.object({
        command: z.string(),
        name: z.string().nullish(),
        measurements: z.array(z.looseObject({ exit_code: z.number().nullish() })),
      }),
    ),
  }),
};

/** Version 2's names as version 1's, so that a history goes on across the upgrade. */
const METRIC_NAMES = new Map([
  ['time_wall_clock', 'time_s'],
  ['time_cpu', 'cpu_s'],
  ['time_user', 'user_s'],
  ['time_system', 'system_s'],
  ['memory_peak_resident', 'peak_memory_bytes'],
]);
const UNITS = new Map([
  ['second', 's'],
  ['byte', 'bytes'],
]);

type Command = Pick<TrialGroup, 'series' | 'startedAt'> & {
  name: string;
  exitCodes: (number | null | undefined)[];
};

export function parseHyperfine1(
  path: string,
  { results }: z.infer<(typeof hyperfineSchemas)[1]>,
  fileIsVariant: boolean,
): ParsedFile {
  const commands = results.map(({ command, times, memory_usage_byte: bytes, exit_codes = [] }): Command => {
    const series = new Map<string, Series>([['time_s', { unit: 's', values: times }]]);
    if (results.length === 1 && bytes?.every(Boolean))
      series.set('peak_memory_bytes', { unit: 'bytes', values: bytes.slice(0, times.length) });
    return { name: command, series, exitCodes: exit_codes.slice(0, times.length) };
  });
  const dropsMemory =
    results.length > 1 && results.some(({ memory_usage_byte }) => memory_usage_byte?.some(Boolean));
  const message = `${path}: left out memory, since hyperfine 1 reports the highest of all commands so far. To compare memory, give each command a file of its own.`;
  return {
    path,
    groups: groupsOf(commands, fileIsVariant),
    warnings: [
      ...(dropsMemory ? [{ code: 'cumulative-memory', message }] : []),
      ...failureWarnings(path, commands),
    ],
  };
}

export function parseHyperfine2(
  path: string,
  { results, metadata, primary_metric = 'time_wall_clock' }: z.infer<(typeof hyperfineSchemas)[2]>,
  fileIsVariant: boolean,
): ParsedFile {
  const commands = results.map(({ command, name, measurements }): Command => {
    const series = new Map<string, Series>();
    for (const [trial, measurement] of measurements.entries()) {
      for (const [key, field] of Object.entries(measurement)) {
        const { data } = quantitySchema.safeParse(field);
        if (!data) continue;
        const unit = UNITS.get(data.unit) ?? data.unit;
        const create = (): Series => ({ unit, better: 'lower', primary: key === primary_metric, values: [] });
        getOrAdd(series, METRIC_NAMES.get(key) ?? key, create).values[trial] = data.value;
      }
    }
    const exitCodes = measurements.map(({ exit_code }) => exit_code);
    return { name: name ?? command, series, exitCodes, startedAt: isoTime(metadata?.start_time) };
  });
  return { path, groups: groupsOf(commands, fileIsVariant), warnings: failureWarnings(path, commands) };
}

/**
 * Alone, a file's commands are the variants, as in hyperfine's own summary. Among several files they are
 * workloads, except that a file's only command is compared with the others' whatever it is called.
 */
function groupsOf(commands: readonly Command[], fileIsVariant: boolean): TrialGroup[] {
  const seen = new Set<string>();
  return commands.map(({ name: command, exitCodes, ...measured }, position) => {
    // The same command twice is how people check their noise, so the two stay apart.
    const name = seen.has(command) ? `${command} (${position + 1})` : command;
    seen.add(name);
    const identity = fileIsVariant
      ? { workload: commands.length > 1 ? name : 'command' }
      : { workload: 'command', variant: name };
    return { ...identity, ...measured, failures: exitCodes.map(failureOf) };
  });
}

function failureWarnings(path: string, commands: readonly Command[]): Warning[] {
  const failed = commands.flatMap(({ name, exitCodes }) => exitCodes.filter(failureOf).map(() => name));
  if (failed.length === 0) return [];
  const message = `${path}: ${failed.length} run(s) of ${quotedList(failed)} ended in an error, and count as failed trials.`;
  return [{ code: 'command-failed', message }];
}

function failureOf(exitCode: number | null | undefined): string | undefined {
  if (exitCode === null) return 'The command was killed by a signal.';
  return exitCode ? `The command exited with code ${exitCode}.` : undefined;
}
