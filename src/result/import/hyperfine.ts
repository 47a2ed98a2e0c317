import { z } from 'zod';
import type { Measurement, ParsedFile } from './measurement.js';

export const hyperfineSchema = z.object({
  results: z.array(
    z.object({
      command: z.string(),
      times: z.array(z.number(), 'expected the time of each run; a mean alone cannot be tested'),
      memory_usage_byte: z.array(z.number()).nullish(),
      exit_codes: z.array(z.number().nullable()).optional(),
    }),
  ),
});

/**
 * Alone, a file's commands are the variants, as in hyperfine's own summary. Among several files they are
 * workloads, except that a file's only command is compared with the others' whatever it is called.
 */
export function parseHyperfine(
  path: string,
  { results }: z.infer<typeof hyperfineSchema>,
  fileIsVariant: boolean,
): ParsedFile {
  const seen = new Set<string>();
  const measurements = results.flatMap((result, position) => {
    // The same command twice is how people check their noise, so the two stay apart.
    const name = seen.has(result.command) ? `${result.command} (${position + 1})` : result.command;
    seen.add(name);
    const identity = fileIsVariant
      ? { workload: results.length > 1 ? name : 'command' }
      : { workload: 'command', variant: name };
    return result.times.flatMap((seconds, index): Measurement[] => {
      const exitCode = result.exit_codes?.[index];
      const shared = { ...identity, better: 'lower' as const, failure: failureOf(exitCode) };
      const time = { ...shared, metric: 'time_s', unit: 's', value: seconds };
      const bytes = result.memory_usage_byte?.[index];
      return bytes ? [time, { ...shared, metric: 'peak_memory_bytes', unit: 'bytes', value: bytes }] : [time];
    });
  });
  return { path, measurements, warnings: [] };
}

function failureOf(exitCode: number | null | undefined): string | undefined {
  if (exitCode === null) return 'The command was killed by a signal.';
  return exitCode ? `The command exited with code ${exitCode}.` : undefined;
}
