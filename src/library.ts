import {
  compareRuns as compareResultSets,
  type Analysis,
  type CompareRunsOptions,
} from './analysis/compare.js';
import { NodebenchError } from './base/errors.js';
import type { Machine } from './base/machine.js';
import type { Warning } from './base/warning.js';
import { loadJob as readJob, type Job as LoadedJob } from './job/load.js';
import type { ResultSet, WorkloadInfo } from './result/format.js';
import type { RunEvent } from './run/events.js';

// Jobs and plans hold much that may change, so the library hands out these smaller views of them.

/** A job that has been read and validated. Only `loadJob` makes one. */
export interface Job {
  readonly name: string;
  /** The file that it came from. */
  readonly path: string;
}

export interface LoadOptions {
  /** Replaces the job's target, as `--provider` does. */
  provider?: string;
  /** Chooses one of the job's `targets`, as `--target` does. A job with `targets` needs it. */
  target?: string;
  rounds?: number;
  /** Instead of `rounds`, such as `5m`. */
  budget?: string;
  seed?: number;
  /** Replace the job's, baseline first. Each has the keys of a variant in a job file. */
  variants?: readonly { name: string; [key: string]: unknown }[];
}

export interface Plan {
  /** The provider that would run it; never `auto`. */
  provider: string;
  machine: Machine;
  /** The first is the baseline. `kubelet` includes the reservations that nodebench adds. */
  variants: { name: string; kubelet: Record<string, unknown> }[];
  workloads: WorkloadInfo[];
  rounds: number;
  trials: number;
  estimatedMs: number;
  warnings: Warning[];
}

export interface RunOptions {
  /** The result set's folder. Default: a new one under results/. */
  out?: string;
  /** Finishes the run in `out`, or else this job's newest under results/. */
  resume?: boolean;
  /** Stops the node and rejects with the signal's reason, leaving a result set that can be read and resumed. */
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
}

const FLAGS_WITH_OPTIONS = /(?<= )--(baseline|force|out|resume|target)(?![\w-])/g;

const loadedJobs = new WeakMap<Job, LoadedJob>();

/** Reads a job file, or a built-in job by its name. */
export async function loadJob(pathOrName: string, options: LoadOptions = {}): Promise<Job> {
  const loaded = await readJob(pathOrName, options).catch(rethrowNamingOptions);
  const job = Object.freeze({ name: loaded.spec.name, path: loaded.file.path });
  loadedJobs.set(job, loaded);
  return job;
}

/** Validates a job against its target and says what it would run. Changes nothing and needs no root. */
export async function planJob(job: Job, { signal }: Pick<RunOptions, 'signal'> = {}): Promise<Plan> {
  const planning = await import('./run/planning.js');
  const plan = await planning.planJob(contentsOf(job), { signal });
  return {
    provider: plan.provider.name,
    machine: plan.machine,
    variants: plan.experiment.variants.map(({ name, node }) => ({
      name,
      kubelet: structuredClone(node.kubelet.config),
    })),
    workloads: plan.workloads,
    rounds: plan.expectedRounds,
    trials: plan.trialCount,
    estimatedMs: plan.estimatedMs,
    warnings: plan.warnings,
  };
}

/** Runs a job to its end, and returns the result set that it wrote. */
export async function runJob(
  job: Job,
  { out, resume, signal, onEvent }: RunOptions = {},
): Promise<ResultSet> {
  signal?.throwIfAborted();
  const running = await import('./run/run.js');
  return running.runJob(contentsOf(job), { out, resume, signal, onEvent }).catch(rethrowNamingOptions);
}

/** Compares each variant of a later run with its namesake in an earlier one. */
export function compareRuns(before: ResultSet, after: ResultSet, options?: CompareRunsOptions): Analysis {
  try {
    return compareResultSets(before, after, options);
  } catch (error) {
    return rethrowNamingOptions(error);
  }
}

/** Hints are written for the command line. Here, each flag that they name is an option of the same name. */
function rethrowNamingOptions(error: unknown): never {
  if (!(error instanceof NodebenchError)) throw error;
  const hint = error.hint?.replace(FLAGS_WITH_OPTIONS, '`$1`');
  throw hint === error.hint
    ? error
    : new NodebenchError(error.code, error.message, { hint, cause: error.cause });
}

function contentsOf(job: Job): LoadedJob {
  const loaded = loadedJobs.get(job);
  if (loaded) return loaded;
  throw new NodebenchError('input', 'This is not a job that loadJob returned.', {
    hint: "Pass the result of `await loadJob(path)` as it is, and make changes through loadJob's options.",
  });
}
