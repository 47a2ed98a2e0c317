import { existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, parse, resolve } from 'node:path';
import { NodebenchError } from '../base/errors.js';
import { packagePath } from '../base/package.js';
import { isRecord } from '../base/record.js';
import { likelyMeant } from '../base/suggestion.js';
import { chooseTarget, DEFAULT_CONCURRENCY, placeJob, type Fleet } from './fleet.js';
import { jobSchema, type JobSpec } from './schema.js';
import { expandSweep, type SweepPoint } from './sweep.js';
import { YamlFile, type KeyPath } from './yaml-file.js';

/** What a command line can change in a job. */
export interface JobOverrides {
  provider?: string | undefined;
  /** The one of its `targets` to keep. */
  target?: string | undefined;
  /** Either of these two replaces the file's `rounds` or `budget`. */
  rounds?: number | undefined;
  budget?: string | undefined;
  seed?: number | undefined;
  /** Replace the file's. Each has the keys of a variant in a job file. */
  variants?: readonly Record<string, unknown>[] | undefined;
}

type Length = Pick<JobOverrides, 'rounds' | 'budget'>;

export interface Job {
  spec: JobSpec & { name: string };
  file: YamlFile;
  /** The result set that it was taken from. */
  repeats?: string;
  /** By variant name, for those that a sweep made. */
  sweep?: Record<string, SweepPoint> | undefined;
}

export function builtInJobNames(): string[] {
  return readdirSync(packagePath('jobs'))
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => parse(file).name);
}

/** Reads a job file, or a built-in job by its name. Of a job with `targets`, one must be chosen. */
export async function loadJob(pathOrName: string, overrides: JobOverrides = {}): Promise<Job> {
  return parseJob(await YamlFile.read(findJob(pathOrName)), overrides);
}

/** Like `loadJob`, but a job with `targets` comes whole unless one is chosen. */
export async function loadJobOrFleet(pathOrName: string, overrides: JobOverrides = {}): Promise<Job | Fleet> {
  const file = await YamlFile.read(findJob(pathOrName));
  return overrides.target === undefined ? parseJobOrFleet(file, overrides) : parseJob(file, overrides);
}

export function parseJob(file: YamlFile, overrides: JobOverrides = {}): Job {
  return chooseTarget(parseJobOrFleet(file, overrides), overrides.target, file);
}

function parseJobOrFleet(written: YamlFile, overrides: JobOverrides): Job | Fleet {
  const { variants, provider } = overrides;
  if (variants)
    written.attribute('variants', ([, index = 0]) => `variant ${String(variants[Number(index)]?.name)}`);
  if (provider && !hasProvider(written.data, provider))
    written.attribute('target', () => `provider ${provider} needs a job file that describes the target`);
  const amended = isRecord(written.data) ? applyOverrides(written.data, overrides) : written.data;
  const { data, file, points } =
    isRecord(amended) && 'sweep' in amended
      ? expandSweep(written, amended)
      : { data: amended, file: written, points: undefined };
  const { targets, concurrency, ...spec } = file.parse(jobSchema, data);
  const name = spec.name ?? parse(file.path).name.replace(/[^\w.+-]+/g, '-');
  const template = withDistinctNames({ spec: { ...spec, name }, file, sweep: points });
  if (!targets) {
    if (concurrency === undefined) return template;
    throw file.errorAt(['concurrency'], 'concurrency limits `targets`, and this job has none.', 'Remove it.');
  }
  if (isRecord(data) && 'target' in data)
    throw file.errorAt(['target'], 'target and targets each say where to run.', 'Keep one of them.');
  // They name folders, and some file systems ignore case.
  const folders = targets.map((target) => target.name.toLowerCase());
  requireDistinct(file, folders, (index) => ['targets', index, 'name'], 'Give each target its own name.');
  return {
    name,
    concurrency: concurrency ?? DEFAULT_CONCURRENCY,
    targets: targets.map((target, index) => {
      const job = withDistinctNames(placeJob(template, target, index));
      Object.assign(job.spec, lengthIn(target.overrides ?? {}), lengthIn(overrides));
      return { name: target.name, job };
    }),
  };
}

function withDistinctNames(job: Job): Job {
  const { spec, file } = job;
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
  return job;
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
  if (basename(pathOrName) === 'workload.yaml') {
    throw new NodebenchError('input', `${pathOrName} defines a workload, and a job is needed.`, {
      hint: 'Name a job that lists its folder under `workloads`, as `path`.',
    });
  }
  if (existsSync(pathOrName) && !statSync(pathOrName).isDirectory()) return pathOrName;
  const names = builtInJobNames();
  if (names.includes(pathOrName)) return packagePath(`jobs/${pathOrName}.yaml`);
  const inFolder = join(pathOrName, 'job.yaml');
  const meant = existsSync(inFolder) ? inFolder : likelyMeant(pathOrName, names);
  throw new NodebenchError('input', `${pathOrName} is neither a job file nor a built-in job.`, {
    hint: meant ? `Did you mean ${meant}?` : `The built-in jobs are ${names.join(', ')}.`,
  });
}

function hasProvider(job: unknown, provider: string): boolean {
  return isRecord(job) && isRecord(job.target) && job.target.provider === provider;
}

function applyOverrides(data: Record<string, unknown>, overrides: JobOverrides): Record<string, unknown> {
  const { provider, seed, variants } = overrides;
  const keepsTarget = provider === undefined || hasProvider(data, provider);
  return {
    ...data,
    ...(!keepsTarget && { target: { provider }, targets: undefined, concurrency: undefined }),
    ...lengthIn(overrides),
    ...(seed !== undefined && { seed }),
    ...(variants && { variants }),
  };
}

function lengthIn({ rounds, budget }: Length): Length {
  return (rounds ?? budget) === undefined ? {} : { rounds, budget };
}
