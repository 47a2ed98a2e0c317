import { existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, parse, resolve } from 'node:path';
import { NodebenchError } from '../base/errors.js';
import { packagePath } from '../base/package.js';
import { isRecord } from '../base/record.js';
import { likelyMeant } from '../base/suggestion.js';
import { jobSchema, type JobSpec } from './schema.js';
import { YamlFile, type KeyPath } from './yaml-file.js';

/** What a command line can change in a job. */
export interface JobOverrides {
  provider?: string | undefined;
  rounds?: number | undefined;
  seed?: number | undefined;
  /** Replace the file's. Each has the keys of a variant in a job file. */
  variants?: readonly Record<string, unknown>[] | undefined;
}

export interface Job {
  spec: JobSpec & { name: string };
  file: YamlFile;
}

export function builtInJobNames(): string[] {
  return readdirSync(packagePath('jobs'))
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => parse(file).name);
}

/** Reads a job file, or a built-in job by its name. */
export async function loadJob(pathOrName: string, overrides: JobOverrides = {}): Promise<Job> {
  return parseJob(await YamlFile.read(findJob(pathOrName)), overrides);
}

export function parseJob(file: YamlFile, overrides: JobOverrides = {}): Job {
  const spec = file.parse(jobSchema, isRecord(file.data) ? applyOverrides(file.data, overrides) : file.data);
  requireDistinct(
    file,
    spec.variants.map(({ name }) => name),
    (index) => ['variants', index, 'name'],
    'Give each variant its own name.',
  );
  requireDistinct(file, spec.scenarios, (index) => ['scenarios', index], 'List each scenario once.');
  spec.workloads.forEach(({ scenarios = [] }, workload) =>
    requireDistinct(
      file,
      scenarios,
      (index) => ['workloads', workload, 'scenarios', index],
      'List each scenario once.',
    ),
  );
  const name = spec.name ?? parse(file.path).name.replace(/[^\w.+-]+/g, '-');
  return { spec: { ...spec, name }, file };
}

/** Paths in a file are relative to that file. */
export function pathFrom(file: YamlFile, path: string): string {
  return resolve(dirname(file.path), path.replace(/^~(?=\/)/, homedir()));
}

export function requireDistinct(
  file: YamlFile,
  names: readonly string[],
  pathOf: (index: number) => KeyPath,
  hint: string,
): void {
  const repeat = names.findIndex((name, index) => names.indexOf(name) !== index);
  if (repeat >= 0) throw file.errorAt(pathOf(repeat), `${names[repeat]} is listed twice.`, hint);
}

function findJob(pathOrName: string): string {
  if (existsSync(pathOrName) && !statSync(pathOrName).isDirectory()) return pathOrName;
  const names = builtInJobNames();
  if (names.includes(pathOrName)) return packagePath(`jobs/${pathOrName}.yaml`);
  const meant = likelyMeant(pathOrName, names);
  throw new NodebenchError('input', `${pathOrName} is neither a job file nor a built-in job.`, {
    hint: meant ? `Did you mean ${meant}?` : `The built-in jobs are ${names.join(', ')}.`,
  });
}

function applyOverrides(
  data: Record<string, unknown>,
  { provider, rounds, seed, variants }: JobOverrides,
): Record<string, unknown> {
  const keepsTarget = provider === undefined || (isRecord(data.target) && data.target.provider === provider);
  return {
    ...data,
    ...(!keepsTarget && { target: { provider } }),
    ...(rounds !== undefined && { rounds }),
    ...(seed !== undefined && { seed }),
    ...(variants && { variants }),
  };
}
