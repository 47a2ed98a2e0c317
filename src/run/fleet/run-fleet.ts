import { join } from 'node:path';
import { messageOf, NodebenchError } from '../../base/errors.js';
import type { Fleet } from '../../job/fleet.js';
import { THIS_MACHINE } from '../../provider/identity.js';
import { failureOf, writeFleetIndex, type FleetIndex, type FleetResult } from '../../result/fleet.js';
import { FORMAT_VERSION } from '../../result/format.js';
import { holdsRun, readResultSet, TARGETS_FILE } from '../../result/reader.js';
import { removeArtefacts } from '../artefacts.js';
import { defaultDirectory, newestDirectory, withOwnFolder } from '../folder.js';
import { refuseChangedJob } from '../resume.js';
import { requireValidTrial, runJob, type RunOptions } from '../run.js';
import { claimFleetFolder, finishFleetFolder } from './folder.js';
import { requireLoadable, planTargets, type FleetObserver, type PlannedTarget } from './plan-targets.js';
import { takeTurns } from './turns.js';

export type FleetOptions = Pick<RunOptions, 'out' | 'resume' | 'command'> & FleetObserver;

/** Runs a job on all its targets. A target's failure, or an abort, is recorded in the result and not thrown. */
export async function runFleet(fleet: Fleet, options: FleetOptions = {}): Promise<FleetResult> {
  await requireLoadable(fleet);
  const directory =
    options.out ??
    (options.resume ? await newestDirectory(fleet.name, TARGETS_FILE) : defaultDirectory(fleet.name));
  return withOwnFolder(directory, () => runTargets(fleet, directory, options));
}

async function runTargets(fleet: Fleet, directory: string, options: FleetOptions): Promise<FleetResult> {
  const seed = await claimFleetFolder(fleet, directory, options.resume);
  const seeded = fleet.targets.map(({ name, job }) => ({
    name,
    job: { ...job, spec: { ...job.spec, seed } },
  }));
  const { due, finished, begun } = await sortOut(seeded, directory, options.resume);
  const index: FleetIndex = {
    formatVersion: FORMAT_VERSION,
    name: fleet.name,
    seed,
    targets: seeded.map(({ name }) => ({ name })),
  };
  await removeArtefacts(directory);
  await writeFleetIndex(directory, index);
  let lastWrite = Promise.resolve();

  async function end(name: string, error: unknown): Promise<void> {
    options.onEvent?.(name, { type: 'ended', error });
    if (error === undefined) return;
    index.targets.find((target) => target.name === name)!.failure = failureOf(error);
    // It is written again at the end, where trouble can be thrown without abandoning the running targets.
    lastWrite = lastWrite.then(() => writeFleetIndex(directory, index)).catch(() => undefined);
    await lastWrite;
  }

  for (const { name, error } of finished) await end(name, error);
  // Every target is looked at before any is measured, so that most errors show in the first seconds.
  const planned = await planTargets(due, options);
  for (const { name, plan, error } of planned) if (!plan) await end(name, error);
  const ready = planned.filter(({ plan }) => plan);
  for (const { name, machines } of ready) {
    if (ready.length === 1 || !machines.includes(THIS_MACHINE)) continue;
    options.onEvent?.(name, { type: 'status', message: 'It is on this machine, so it will run alone.' });
  }
  await takeTurns(ready, fleet.concurrency, async (target) => {
    const own = { ...options, out: join(directory, target.name), resume: begun.has(target.name) };
    await end(target.name, await errorOf(() => runTarget(target, own)));
  });
  await writeFleetIndex(directory, index);
  return finishFleetFolder(directory);
}

async function runTarget({ name, job }: PlannedTarget, options: FleetOptions): Promise<void> {
  const { out, signal, resume, command, onEvent } = options;
  if (signal?.aborted) throw new NodebenchError('run', `It never started. ${messageOf(signal.reason)}`);
  const set = await runJob(job, {
    out,
    resume,
    signal,
    command: command && [...command, '--target', name],
    onEvent: (event) => onEvent?.(name, event),
    // Drawing a report would hold up the event loop, which times the other targets' pod starts.
    skipArtefacts: true,
  });
  requireValidTrial(set);
}

/** A target that an earlier attempt finished is not contacted again. */
async function sortOut(
  targets: Fleet['targets'],
  directory: string,
  resume: boolean | undefined,
): Promise<{ due: Fleet['targets']; finished: { name: string; error: unknown }[]; begun: Set<string> }> {
  const due = [];
  const finished = [];
  const begun = new Set<string>();
  for (const { name, job } of targets) {
    const folder = join(directory, name);
    const earlier = resume && holdsRun(folder) ? await readResultSet(folder) : undefined;
    // One that failed before its first trial starts anew, so that its settings may be corrected.
    if (earlier && (earlier.trials.length > 0 || earlier.run.status !== 'incomplete')) {
      refuseChangedJob(earlier, job);
      begun.add(name);
    }
    if (earlier?.run.status !== 'complete') due.push({ name, job });
    else finished.push({ name, error: await errorOf(() => requireValidTrial(earlier)) });
  }
  return { due, finished, begun };
}

async function errorOf(work: () => unknown): Promise<unknown> {
  try {
    await work();
    return undefined;
  } catch (error) {
    return error;
  }
}
