import { existsSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { NodebenchError } from '../../base/errors.js';
import { packagePath } from '../../base/package.js';
import { builtInJobNames, loadJobOrFleet, type Job, type JobOverrides } from '../../job/load.js';
import type { Run } from '../../result/format.js';

/** The file that a stored job came from, as it is today. */
export interface JobFile {
  /** Where it is, or else would be. */
  path: string;
  job?: Job | undefined;
  concurrency?: number | undefined;
  /** Why there is no `job`, as a sentence. */
  problem?: string;
}

/** The stored path is relative to where that run was started: in a folder above its results, or else here. */
export async function findJobFile(directory: string, run: Run): Promise<JobFile> {
  // Before `jobFile` was stored, only the command named it.
  const named = run.jobFile ?? (run.experiment ? run.name : run.command?.[1]);
  if (named === undefined)
    return { path: 'job.yaml', problem: 'The run names no job file, so its paths are taken from here.' };
  if (run.jobFile === undefined && builtInJobNames().includes(named))
    return read(packagePath(`jobs/${named}.yaml`), run);
  const paths = [...foldersAbove(resolve(directory)), resolve('.')].map((folder) =>
    relative('.', resolve(folder, named)),
  );
  const found: JobFile[] = [];
  for (const path of new Set(paths)) if (existsSync(path)) found.push(await read(path, run));
  return found.find(({ job }) => job) ?? found[0] ?? { path: named, problem: `${named} is gone.` };
}

/** Leaves out what a flag decided, then or now, and what the file leaves to the run. */
export function keysThatDiffer(
  stored: Job,
  today: Job,
  { command = [] }: Run,
  flags: JobOverrides,
): string[] {
  const [before, now] = [stored, today].map(
    ({ spec }) => JSON.parse(JSON.stringify(spec)) as Record<string, unknown>,
  );
  const hasLengthFlag =
    flags.rounds ?? flags.budget ?? command.some((word) => /^--(rounds|budget)$/.test(word));
  const isLeftOut: Record<string, unknown> = {
    seed: true,
    rounds: now!.rounds === undefined || hasLengthFlag,
    budget: hasLengthFlag,
    target: flags.provider ?? command.includes('--provider'),
    variants: flags.variants ?? command.includes('--variant'),
  };
  return Object.keys({ ...before, ...now }).filter(
    (key) => !isLeftOut[key] && !isDeepStrictEqual(before![key], now![key]),
  );
}

async function read(path: string, { name }: Run): Promise<JobFile> {
  try {
    const loaded = await loadJobOrFleet(path);
    const isFleet = 'targets' in loaded;
    const jobs = isFleet ? loaded.targets.map(({ job }) => job) : [loaded];
    // --provider runs a job with `targets` under its plain name.
    const job =
      jobs.find(({ spec }) => spec.name === name) ??
      (isFleet && loaded.name === name ? await loadJobOrFleet(path, { provider: 'process' }) : undefined);
    if (!job || 'targets' in job) return { path, problem: `${path} now holds another job than ${name}.` };
    return { path, job, concurrency: isFleet ? loaded.concurrency : undefined };
  } catch (error) {
    if (!(error instanceof NodebenchError)) throw error;
    return { path, problem: `The job's file cannot be used: ${error.message}` };
  }
}

function foldersAbove(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersAbove(dirname(folder))];
}
