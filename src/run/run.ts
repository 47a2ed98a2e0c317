import { join } from 'node:path';
import { messageOf, NodebenchError } from '../base/errors.js';
import type { Job } from '../job/load.js';
import { makePlan } from '../plan/plan.js';
import { RUN_FILE, type ResultSet } from '../result/format.js';
import { holdsFleet, holdsRun, readResultSet } from '../result/reader.js';
import { claimResultFolder, requireWritable } from '../result/writer.js';
import { refuseForeignReport, writeArtefacts } from './artefacts.js';
import { describeRun } from './describe-run.js';
import { reporterFor, type Observer } from './events.js';
import { defaultDirectory, newestDirectory, OTHER_FOLDER_HINT, withOwnFolder } from './folder.js';
import { gatherPlanInput, withBench, type Bench, type GatheredInput } from './planning.js';
import { Recording } from './recording.js';
import { changesSince } from './repeat/changes.js';
import { refuseChangedJob, refuseChangedPlan, resumeRecording } from './resume.js';
import { runRounds } from './rounds.js';

export interface RunOptions extends Observer {
  /** The result set's folder. Default: a new one under results/. */
  out?: string | undefined;
  /** Finishes the run in `out`, or else this job's newest under results/. */
  resume?: boolean | undefined;
  /** The arguments to nodebench that would repeat this run, for the report. */
  command?: readonly string[] | undefined;
  /** Leaves the report and the other derived files to the caller. */
  skipArtefacts?: boolean;
}

/** One try at filling a folder. */
interface Attempt {
  job: Job;
  directory: string;
  options: RunOptions;
  reporter: ReturnType<typeof reporterFor>;
}

/** Runs a job to its end. If it fails or is aborted, the result set is left incomplete, readable and resumable. */
export async function runJob(job: Job, options: RunOptions = {}): Promise<ResultSet> {
  const { name } = job.spec;
  const { out, resume, signal } = options;
  const directory = out ?? (resume ? await newestDirectory(name, RUN_FILE) : defaultDirectory(name));
  const attempt = { job, directory, options, reporter: reporterFor(options) };
  try {
    await refuseForeignReport(directory);
    return await (resume && holdsRun(directory) ? resumeRun(attempt) : beginRun(attempt));
  } catch (error) {
    // A terminal's Ctrl-C also ends the commands that we were waiting for.
    throw signal?.aborted ? signal.reason : error;
  }
}

export function requireValidTrial({ trials, directory }: ResultSet): void {
  if (trials.some(({ status }) => status === 'ok')) return;
  throw new NodebenchError('run', 'No trial was valid.', {
    hint: `The reasons are above, and the logs in ${join(directory, 'logs')}.`,
  });
}

async function beginRun(attempt: Attempt): Promise<ResultSet> {
  const { job, directory, options, reporter } = attempt;
  const input = await gatherPlanInput(job, reporter);
  // Bad input is refused here, before anything is written or started.
  makePlan(input);
  return withOwnFolder(directory, async () => {
    if (holdsFleet(directory)) {
      throw new NodebenchError('input', `${directory} already holds the result sets of several targets.`, {
        hint: "Choose another --out, such as one target's folder inside it.",
      });
    }
    await claimResultFolder(
      directory,
      options.resume ? `It has no ${RUN_FILE} to resume from, so choose another --out.` : OTHER_FOLDER_HINT,
    );
    return measure(attempt, input);
  });
}

function resumeRun(attempt: Attempt): Promise<ResultSet> {
  const { job, directory, reporter } = attempt;
  return withOwnFolder(directory, async () => {
    const earlier = await readResultSet(directory);
    refuseChangedJob(earlier, job);
    if (earlier.run.status === 'complete') {
      reporter.onProgress(`The run in ${directory} is complete already, so nothing is measured.`);
      return finishResultSet(attempt);
    }
    const input = await gatherPlanInput(job, reporter, { seed: earlier.run.seed });
    makePlan(input);
    return measure(attempt, input, earlier);
  });
}

async function measure(attempt: Attempt, input: GatheredInput, earlier?: ResultSet): Promise<ResultSet> {
  const { directory, options, reporter } = attempt;
  const { signal } = reporter;
  await requireWritable(directory);
  let recording: Recording | undefined;
  try {
    const use = async (bench: Bench): Promise<void> => {
      const { plan, inventory } = bench;
      signal.throwIfAborted();
      if (!earlier) for (const change of await changesSince(plan, inventory)) reporter.onWarning(change);
      const run = describeRun(plan, inventory, { command: options.command, warnings: reporter.warnings });
      recording = await (earlier
        ? resumeRecording(earlier, run, plan, options)
        : Recording.start(directory, run, options));
      await runRounds(bench, recording, options);
      await recording.end({ status: 'complete' });
    };
    await withBench(input, reporter, use, (plan) => earlier && refuseChangedPlan(earlier, plan));
  } catch (error) {
    if (recording) await recordFailure(attempt, recording, signal.aborted ? signal.reason : error);
    throw error;
  }
  return finishResultSet(attempt).catch((error: unknown) => {
    reporter.onProgress(`Every trial is stored in ${directory}. --resume writes the report.`);
    throw error;
  });
}

/** Never throws: the first error is the one to report, also when the disk is too full to record it. */
async function recordFailure(attempt: Attempt, recording: Recording, error: unknown): Promise<void> {
  const { directory, reporter } = attempt;
  if (recording.run.status === 'running') {
    await recording.end({ status: 'incomplete', reason: messageOf(error) }).catch(() => undefined);
    reporter.onProgress(
      `The run in ${directory} is incomplete. With the job unchanged, --resume finishes it.`,
    );
  }
  await finishResultSet(attempt).catch(() => undefined);
}

async function finishResultSet({ directory, options }: Attempt): Promise<ResultSet> {
  const set = await readResultSet(directory);
  if (!options.skipArtefacts) await writeArtefacts(set);
  return set;
}
