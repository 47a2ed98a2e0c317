import { existsSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, NodebenchError } from '../base/errors.js';
import type { Job } from '../job/load.js';
import { makePlan } from '../plan/plan.js';
import type { ResultSet } from '../result/format.js';
import { holdsFleet, readResultSet } from '../result/reader.js';
import { claimResultFolder, writeRun } from '../result/writer.js';
import { writeArtefacts } from './artefacts.js';
import { validatePlan } from './dry-run.js';
import { reporterFor, type Observer } from './events.js';
import { surveyJob, withTestbed } from './planning.js';
import {
  defaultDirectory,
  describeRun,
  findResumable,
  OTHER_FOLDER_HINT,
  refuseChangedJob,
  refuseChangedPlan,
  resumeRecording,
  startRecording,
} from './recording.js';
import { runRounds, type Recording } from './rounds.js';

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

/** Runs a job to its end. If it fails or is aborted, the result set is left incomplete, readable and resumable. */
export async function runJob(job: Job, options: RunOptions = {}): Promise<ResultSet> {
  const reporter = reporterFor(options);
  const earlier = options.resume ? await findResumable(job.spec.name, options.out) : undefined;
  if (earlier) refuseChangedJob(earlier, job);
  if (earlier?.run.status === 'complete') return finishResultSet(earlier.directory, options);
  const survey = await surveyJob(job, reporter, earlier?.run.seed);
  // Bad input is refused here, before anything starts.
  makePlan(survey);
  const directory = earlier?.directory ?? options.out ?? defaultDirectory(job.spec.name);
  if (holdsFleet(directory)) {
    throw new NodebenchError('input', `${directory} already holds the result sets of several targets.`, {
      hint: "Choose another --out, such as one target's folder inside it.",
    });
  }
  const existed = existsSync(directory);
  if (!earlier) await claimResultFolder(directory, OTHER_FOLDER_HINT);

  let recording: Recording | undefined;
  try {
    await withTestbed(survey, reporter, async (testbed, plan) => {
      if (earlier) refuseChangedPlan(earlier, plan);
      await validatePlan(plan, testbed, reporter.signal);
      const run = describeRun(plan, testbed, options.command, reporter.warnings);
      recording = earlier ? await resumeRecording(earlier, run, plan) : await startRecording(directory, run);
      await runRounds(plan, testbed, recording, options);
      recording.run.status = 'complete';
      await stamp(recording);
    });
  } catch (thrown) {
    const error: unknown = reporter.signal.aborted ? reporter.signal.reason : thrown;
    // The first error is the one to report, also when the disk is too full to record it.
    if (recording) await recordFailure(recording, error, options).catch(() => undefined);
    // It fails, rightly, for a folder that holds anything.
    if (!recording && !existed) await rmdir(directory).catch(() => undefined);
    if (recording?.run.status === 'incomplete') {
      reporter.onProgress(
        `The run in ${directory} is incomplete. With the job unchanged, --resume finishes it.`,
      );
    }
    throw error;
  }
  return finishResultSet(directory, options);
}

export function requireValidTrial({ trials, directory }: ResultSet): void {
  if (trials.some(({ status }) => status === 'ok')) return;
  throw new NodebenchError('run', 'No trial was valid.', {
    hint: `The reasons are above, and the logs in ${join(directory, 'logs')}.`,
  });
}

async function recordFailure(recording: Recording, error: unknown, options: RunOptions): Promise<void> {
  if (recording.run.status === 'running') {
    Object.assign(recording.run, { status: 'incomplete', reason: messageOf(error) });
    await stamp(recording);
  }
  await finishResultSet(recording.directory, options);
}

function stamp({ directory, run }: Recording): Promise<void> {
  return writeRun(directory, { ...run, finishedAt: new Date().toISOString() });
}

async function finishResultSet(directory: string, { skipArtefacts }: RunOptions): Promise<ResultSet> {
  const set = await readResultSet(directory);
  if (!skipArtefacts) await writeArtefacts(set);
  return set;
}
