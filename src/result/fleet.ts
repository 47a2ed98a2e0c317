import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf, NodebenchError } from '../base/errors.js';
import { FORMAT_VERSION, RUN_FILE, type ResultSet } from './format.js';
import { readResultSet, TARGETS_FILE } from './reader.js';
import { replaceFile } from './writer.js';

const failureSchema = z.object({ message: z.string(), hint: z.string().optional(), at: z.string() });

const indexSchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  name: z.string(),
  seed: z.number(),
  /** Each one's result set is in the folder of its name. */
  targets: z
    .array(z.object({ name: z.string().regex(/^\w[\w.+-]*$/), failure: failureSchema.optional() }))
    .min(1),
});

export type TargetFailure = z.infer<typeof failureSchema>;
export type FleetIndex = z.infer<typeof indexSchema>;

/** It has a result set, a failure or both. */
export interface TargetResult {
  name: string;
  set?: ResultSet | undefined;
  failure?: TargetFailure | undefined;
}

/** The folder that a job with `targets` writes. */
export interface FleetResult {
  directory: string;
  name: string;
  targets: TargetResult[];
}

export function failureOf(error: unknown): TargetFailure {
  const hint = error instanceof NodebenchError ? error.hint : undefined;
  return { message: messageOf(error), hint, at: new Date().toISOString() };
}

export async function writeFleetIndex(directory: string, index: FleetIndex): Promise<void> {
  await replaceFile(join(directory, TARGETS_FILE), `${JSON.stringify(index, null, 2)}\n`);
}

export async function readFleetIndex(directory: string): Promise<FleetIndex> {
  const path = join(directory, TARGETS_FILE);
  try {
    return indexSchema.parse(JSON.parse(new TextDecoder().decode(await readFile(path))));
  } catch (cause) {
    const reason = cause instanceof z.ZodError ? z.prettifyError(cause) : messageOf(cause);
    throw new NodebenchError('input', `Cannot read ${path}: ${reason}`, {
      hint: "Restore the file, or name one target's folder instead.",
      cause,
    });
  }
}

/** A target whose folder is missing or damaged costs only itself. */
export async function readFleet(directory: string): Promise<FleetResult> {
  const index = await readFleetIndex(directory);
  const targets: TargetResult[] = [];
  for (const target of index.targets) targets.push(await readTarget(join(directory, target.name), target));
  return { directory, name: index.name, targets };
}

async function readTarget(directory: string, { name, failure }: TargetResult): Promise<TargetResult> {
  if (!existsSync(join(directory, RUN_FILE)))
    return {
      name,
      failure: failure ?? failureOf('It has no results: it never started, or they were moved.'),
    };
  try {
    const set = await readResultSet(directory);
    // It may have been finished since, by itself.
    const isMended = failure && (set.run.finishedAt ?? '') > failure.at;
    return { name, set, failure: isMended ? undefined : failure };
  } catch (error) {
    if (!(error instanceof NodebenchError)) throw error;
    return { name, failure: failureOf(error) };
  }
}
