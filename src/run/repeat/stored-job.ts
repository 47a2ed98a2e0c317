import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { NodebenchError } from '../../base/errors.js';
import { DEFAULT_CONCURRENCY, type Fleet } from '../../job/fleet.js';
import { parseJob, type Job, type JobOverrides } from '../../job/load.js';
import { YamlFile } from '../../job/yaml-file.js';
import { readFleetIndex } from '../../result/fleet.js';
import { RUN_FILE, type Run } from '../../result/format.js';
import { holdsFleet, holdsRun, readRun } from '../../result/reader.js';
import { describePath, refillSecrets } from './hidden-values.js';
import { findJobFile, keysThatDiffer } from './job-file.js';

/** Told what has changed or gone in the job's own file. */
type Note = (message: string) => void;

/** The job that made a result set, or each target's in the folder of a job with `targets`. */
export async function loadStoredJob(
  directory: string,
  overrides: JobOverrides,
  note: Note,
): Promise<Job | Fleet> {
  const { target, ...rest } = overrides;
  if (!holdsFleet(directory)) {
    if (target === undefined) return (await jobOfRun(directory, rest, note)).job;
    throw new NodebenchError('input', `${directory} has no targets to choose ${target} from.`);
  }
  const { name, targets } = await readFleetIndex(directory);
  const names = targets.map((each) => each.name);
  const stored = names.filter((each) => holdsRun(join(directory, each)));
  if (target !== undefined && stored.includes(target))
    return loadStoredJob(join(directory, target), rest, note);
  const hint = `Run the job's file${stored.length > 0 ? `, or choose a --target from ${stored.join(', ')}` : ''}.`;
  const lacking = target ?? names.find((each) => !stored.includes(each));
  if (lacking !== undefined)
    throw new NodebenchError('input', `${directory} holds no run of target ${lacking} to repeat.`, { hint });
  if (rest.provider)
    throw new NodebenchError('input', `${directory} holds a job for each of several targets.`, {
      hint: "With --provider, name one target's folder inside it.",
    });
  const fleet: Fleet = { name, concurrency: DEFAULT_CONCURRENCY, targets: [] };
  for (const each of names) {
    const { job, concurrency } = await jobOfRun(join(directory, each), rest, (text) =>
      note(`${each}: ${text}`),
    );
    fleet.targets.push({ name: each, job });
    fleet.concurrency = concurrency ?? fleet.concurrency;
  }
  return fleet;
}

async function jobOfRun(
  directory: string,
  overrides: JobOverrides,
  note: Note,
): Promise<{ job: Job; concurrency: number | undefined }> {
  const run = await readRun(directory);
  if (!run.job) {
    throw new NodebenchError('input', `${directory} holds no job to repeat.`, {
      hint: run.provider === 'import' ? 'Another tool measured it. Name a job file.' : 'Name a job file.',
    });
  }
  const today = await findJobFile(directory, run);
  if (today.problem) note(`${today.problem} The stored job is used.`);
  const { data, changed, unknown, missing } = refillSecrets(
    withoutReplaced(run.job, overrides),
    today.job?.spec,
  );
  if (missing.length > 0) {
    const source = today.job ? `${today.path} no longer has` : 'only its job file had';
    throw new NodebenchError(
      'input',
      `Cannot repeat ${directory}: results hide secrets, and ${source} ${missing.join(', ')}.`,
      {
        hint: existsSync(today.path)
          ? `Put them back in ${today.path}, or run a job file.`
          : `Run this where ${run.jobFile ?? 'the job file'} can be found, or run a job file.`,
      },
    );
  }
  if (changed.length > 0) note(`Secrets that have changed, taken from ${today.path}: ${changed.join(', ')}.`);
  if (unknown.length > 0)
    note(`Secrets that may have changed, taken from ${today.path}: ${unknown.join(', ')}.`);

  // It stands where the job's file stood, since its paths are relative to that. A target's name can be too long for one.
  const file = new YamlFile(today.path, JSON.stringify({ ...data, name: undefined }));
  for (const key of Object.keys(run.job))
    file.attribute(key, (path) => `${join(directory, RUN_FILE)}, ${describePath(['job', ...path])}`);
  const parsed = parseJob(file, overrides);
  const sweep = overrides.variants ? undefined : sweepOf(run);
  const job: Job = { ...parsed, spec: { ...parsed.spec, name: run.name }, sweep, repeats: directory };
  const differing = today.job ? keysThatDiffer(job, today.job, run, overrides) : [];
  if (differing.length > 0)
    note(`${today.path} differs from the stored job in ${differing.join(', ')}. The stored job is used.`);
  return { job, concurrency: today.concurrency };
}

/** The stored job has the variants that a sweep made, and their places in it are stored beside it. */
function sweepOf({ variants }: Run): Job['sweep'] {
  const points = variants.flatMap(({ name, sweep }) => (sweep ? [[name, sweep] as const] : []));
  return points.length > 0 ? Object.fromEntries(points) : undefined;
}

/** What a flag replaces needs none of its secrets. */
function withoutReplaced(job: NonNullable<Run['job']>, { variants }: JobOverrides): Record<string, unknown> {
  return variants ? { ...job, variants: [] } : job;
}
