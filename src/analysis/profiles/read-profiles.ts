import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../base/errors.js';
import type { ResultSet, Trial } from '../../result/format.js';
import { parseCpuProfile, type CpuProfile, type ProfiledProgram } from '../../result/profile.js';

// A run's summary, JUnit file and report each analyse the same trials.
const known = new WeakMap<Trial, Partial<Record<ProfiledProgram, CpuProfile | Error>>>();

/** Undefined where none was taken, and an error where its file cannot be read. */
export function profileOf(
  { directory }: ResultSet,
  trial: Trial,
  program: ProfiledProgram,
): CpuProfile | Error | undefined {
  const file = trial.profiles?.[program];
  if (file === undefined) return undefined;
  if (!known.has(trial)) known.set(trial, {});
  return (known.get(trial)![program] ??= readProfile(directory, file));
}

function readProfile(directory: string, file: string): CpuProfile | Error {
  const path = join(directory, file);
  try {
    if (file.split(/[\\/]/).includes('..')) throw new Error('it is outside the result set');
    return parseCpuProfile(readFileSync(path));
  } catch (cause) {
    return new Error(`${path}: ${messageOf(cause).replace(/, open '.*/, '')}`, { cause });
  }
}
