import { isDeepStrictEqual } from 'node:util';
import { NodebenchError } from '../base/errors.js';
import { groupBy } from '../base/group-by.js';
import { packageVersion } from '../base/package.js';
import type { Job } from '../job/load.js';
import type { Plan } from '../plan/plan.js';
import type { ResultSet, Run, Trial } from '../result/format.js';
import { keepSuperseded, writeRun, writeTrials } from '../result/writer.js';
import { removeArtefacts } from './artefacts.js';
import { storedJob, withoutSecrets } from './recording.js';
import type { Recording } from './rounds.js';

type Parts = Record<string, unknown>;

/** Keeps the finished rounds. A broken one is redone whole, so that its pairs stay adjacent in time. */
export async function resumeRecording(
  { directory, run: stored, trials }: ResultSet,
  current: Run,
  plan: Plan,
): Promise<Recording> {
  refuseChange('workloads', workloadsOf(stored), workloadsOf(current));
  refuseChange('add-ons', addonsOf(stored), addonsOf(current));
  refuseChange('binaries', binariesOf(stored), binariesOf(current));
  const byRound = groupBy(trials, ({ round }) => round);
  const finishedRounds = new Set(
    plan.schedule
      .map(({ number }) => number)
      .filter((round) => byRound.get(round)?.length === plan.variants.length * plan.cells.length),
  );
  const isKept = ({ round }: Trial): boolean => round !== undefined && finishedRounds.has(round);
  // Their logs are about to be overwritten.
  const superseded = trials
    .filter((trial) => !isKept(trial))
    .map((trial) => ({ ...trial, log: undefined, seriesLog: undefined }));
  const run: Run = { ...stored, status: 'running', reason: undefined, finishedAt: undefined };
  // In this order, a kill between any two steps loses nothing.
  await removeArtefacts(directory);
  await keepSuperseded(directory, superseded);
  await writeTrials(directory, trials.filter(isKept));
  await writeRun(directory, run);
  return { directory, run, finishedRounds };
}

/** The changes that show without asking the target anything. */
export function refuseChangedJob({ run }: ResultSet, { spec }: Job): void {
  const { seed = run.seed, rounds = run.rounds } = spec;
  refuseChange('job', run.job, withoutSecrets({ ...spec, seed, rounds }));
}

/** The changes that show before a node is started. */
export function refuseChangedPlan({ run }: ResultSet, plan: Plan): void {
  refuseChange(
    'job',
    { ...run.job, provider: run.provider },
    { ...storedJob(plan), provider: plan.provider.name },
  );
  // It brings the probe, and decides how trials are made.
  refuseChange('binaries', { nodebench: run.nodebenchVersion }, { nodebench: packageVersion() });
  // The kernel's count of memory moves by a few pages between boots.
  const isSameMemory =
    Math.abs((run.fingerprint.machine?.memoryBytes ?? 0) / plan.machine.memoryBytes - 1) < 0.01;
  const memory = isSameMemory ? { memoryBytes: plan.machine.memoryBytes } : {};
  refuseChange('machine', { ...run.fingerprint.machine, ...memory }, plan.machine);
}

function workloadsOf({ workloads }: Run): Parts {
  return Object.fromEntries(workloads.map((workload) => [workload.name, workload]));
}

function addonsOf({ variants }: Run): Parts {
  return Object.fromEntries(
    variants.flatMap(({ name: variant, addons = {} }) =>
      Object.entries(addons).map(([name, addon]) => [`${name} of variant ${variant}`, addon]),
    ),
  );
}

function binariesOf({ fingerprint: { components, variants = {} } }: Run): Parts {
  const kubelets = Object.entries(variants).map(
    ([variant, { kubelet }]) => [`kubelet of variant ${variant}`, kubelet] as const,
  );
  return { ...components, ...Object.fromEntries(kubelets) };
}

function refuseChange(what: string, stored: Parts | undefined, current: Parts): void {
  // As they would be stored, where a key without a value is no key.
  const [before, now] = JSON.parse(JSON.stringify([stored ?? {}, current])) as [Parts, Parts];
  const changed = Object.keys({ ...before, ...now }).filter(
    (key) => !isDeepStrictEqual(before[key], now[key]),
  );
  if (changed.length === 0) return;
  throw new NodebenchError(
    'input',
    `Cannot resume: the ${what} changed since this run began: ${changed.join(', ')}.`,
    { hint: 'Undo the change, or start a new run, without --resume and with another --out.' },
  );
}
