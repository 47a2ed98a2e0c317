import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { formatCpuList } from '../base/cpuset.js';
import { NodebenchError } from '../base/errors.js';
import { packageVersion } from '../base/package.js';
import { mapValues } from '../base/record.js';
import type { Warning } from '../base/warning.js';
import type { Job } from '../job/load.js';
import type { Plan } from '../plan/plan.js';
import type { Testbed } from '../provider/testbed.js';
import { FORMAT_VERSION, RUN_FILE, type ResultSet, type Run } from '../result/format.js';
import { readResultSet } from '../result/reader.js';
import { keepSuperseded, writeRun, writeTrials } from '../result/writer.js';
import { digestWithObjects } from '../workload/objects.js';
import type { Recording } from './rounds.js';

const DEFAULT_PARENT = 'results';
export const OTHER_FOLDER_HINT = 'Choose another --out, or finish that run with --resume.';
const START_ANEW = 'Start a new run, without --resume and with another --out.';

export function defaultDirectory(jobName: string): string {
  return join(DEFAULT_PARENT, `${jobName}-${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}`);
}

/** The result set in `directory`, or else this job's newest one in the default place. */
export async function findResumable(
  jobName: string,
  directory: string | undefined,
): Promise<ResultSet | undefined> {
  if (directory) return existsSync(join(directory, RUN_FILE)) ? readResultSet(directory) : undefined;
  return readResultSet(await newestDirectory(jobName, RUN_FILE));
}

/** This job's newest folder in the default place that holds such a file. */
export async function newestDirectory(jobName: string, file: string): Promise<string> {
  const names = existsSync(DEFAULT_PARENT) ? await readdir(DEFAULT_PARENT) : [];
  const newest = names
    .filter(
      (name) =>
        name.replace(/-\d{8}T\d{6}Z$/, '') === jobName && existsSync(join(DEFAULT_PARENT, name, file)),
    )
    .sort()
    .at(-1);
  if (newest) return join(DEFAULT_PARENT, newest);
  throw new NodebenchError('input', `There is no run of ${jobName} under ${DEFAULT_PARENT}/ to resume.`, {
    hint: 'Name its folder with --out.',
  });
}

export function describeRun(
  plan: Plan,
  testbed: Testbed,
  command: readonly string[] | undefined,
  warnings: Warning[],
): Run {
  const { job, seed, cells } = plan;
  const { JOB_NAME, BUILD_ID, GITHUB_WORKFLOW, GITHUB_RUN_ID } = process.env;
  const ci = { job: JOB_NAME ?? GITHUB_WORKFLOW, build: BUILD_ID ?? GITHUB_RUN_ID };
  return {
    formatVersion: FORMAT_VERSION,
    status: 'running',
    name: job.spec.name,
    provider: plan.provider.name,
    nodebenchVersion: packageVersion(),
    startedAt: new Date().toISOString(),
    rounds: plan.schedule.length,
    seed,
    command: command && [...command, '--seed', `${seed}`],
    ci: ci.job || ci.build ? ci : undefined,
    job: storedJob(plan),
    gate: plan.gate,
    variants: plan.variants.map(({ name, kubelet }) => ({ name, kubelet, addons: testbed.addons?.[name] })),
    workloads: plan.workloads.map((workload, index) => {
      const loaded = cells.find((cell) => cell.index === index)!.pod.workload;
      return { ...workload, digest: digestWithObjects(testbed.workloadDigest(loaded), loaded.objects) };
    }),
    fingerprint: {
      machine: plan.machine,
      reservedCpus: formatCpuList(plan.reservedCpus),
      components: testbed.components,
      variants: mapValues(testbed.kubelets, (kubelet) => ({ kubelet })),
    },
    warnings,
  };
}

export async function startRecording(directory: string, run: Run): Promise<Recording> {
  await writeTrials(directory, []);
  await writeRun(directory, run);
  return { directory, run, finishedRounds: new Set() };
}

/** Keeps the finished rounds. A broken one is redone whole, so that its pairs stay adjacent in time. */
export async function resumeRecording(
  { directory, run: stored, trials }: ResultSet,
  current: Run,
  plan: Plan,
): Promise<Recording> {
  const kubelets = ({ fingerprint }: Run): unknown =>
    mapValues(fingerprint.variants ?? {}, ({ kubelet }) => kubelet);
  const addons = ({ variants }: Run): unknown => variants.map((variant) => variant.addons ?? {});
  refuseChange('workloads', stored.workloads, current.workloads);
  refuseChange('add-ons', addons(stored), addons(current));
  refuseChange(
    'binaries',
    [stored.fingerprint.components, kubelets(stored)],
    [current.fingerprint.components, kubelets(current)],
  );
  const counts = new Map<number | undefined, number>();
  for (const { round } of trials) counts.set(round, (counts.get(round) ?? 0) + 1);
  const isFinished = (round: number | undefined): boolean =>
    counts.get(round) === plan.variants.length * plan.cells.length;
  await keepSuperseded(
    directory,
    trials.filter(({ round }) => !isFinished(round)).map((trial) => ({ ...trial, log: undefined })),
  );
  await writeTrials(
    directory,
    trials.filter(({ round }) => isFinished(round)),
  );
  const run: Run = { ...stored, status: 'running', reason: undefined, finishedAt: undefined };
  await writeRun(directory, run);
  return {
    directory,
    run,
    finishedRounds: new Set(plan.schedule.map(({ number }) => number).filter(isFinished)),
  };
}

/** The changes that show without asking the target anything. */
export function refuseChangedJob({ run }: ResultSet, { spec }: Job): void {
  const { seed = run.seed, rounds = run.rounds } = spec;
  const current = withoutSecrets({ ...spec, seed, rounds }) as Record<string, unknown>;
  for (const key of Object.keys({ ...run.job, ...current })) {
    if (isDeepStrictEqual(run.job?.[key], current[key])) continue;
    const message = `Cannot resume: the job changed since this run began, in \`${key}\`.`;
    throw new NodebenchError('input', message, { hint: START_ANEW });
  }
}

/** The changes that show before a node is started. */
export function refuseChangedPlan({ run }: ResultSet, plan: Plan): void {
  refuseChange('job', [run.job, run.provider], [storedJob(plan), plan.provider.name]);
  // The kernel's count of memory moves by a few pages between boots.
  refuseChange(
    'machine',
    { ...run.fingerprint.machine, memoryBytes: 0 },
    { ...plan.machine, memoryBytes: 0 },
  );
}

function storedJob({ job, seed, schedule }: Plan): Record<string, unknown> {
  return withoutSecrets({ ...job.spec, seed, rounds: schedule.length }) as Record<string, unknown>;
}

// Results get published, and a job may hold a token in an environment variable or a mirror's address.
function withoutSecrets(value: unknown): unknown {
  const hide = (key: string, item: unknown): unknown => {
    if (typeof item !== 'string') return item;
    return /token|secret|passw|credential|(api|access|private)_?key/i.test(key)
      ? '(hidden)'
      : item.replace(/(?<=:\/\/)[^/@\s]+@/g, '');
  };
  return JSON.parse(JSON.stringify(value, hide));
}

function refuseChange(what: string, stored: unknown, current: unknown): void {
  if (isDeepStrictEqual(JSON.parse(JSON.stringify(stored)), JSON.parse(JSON.stringify(current)))) return;
  throw new NodebenchError('input', `Cannot resume: the ${what} changed since this run began.`, {
    hint: START_ANEW,
  });
}
