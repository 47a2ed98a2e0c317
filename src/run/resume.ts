import { isDeepStrictEqual } from 'node:util';
import { caseChanges, nodeDifferences } from '../analysis/settings.js';
import { NodebenchError } from '../base/errors.js';
import { groupBy } from '../base/group-by.js';
import { isRecord } from '../base/record.js';
import { hideSecrets, UNMARKED } from '../base/secrets.js';
import type { Job } from '../job/load.js';
import type { Plan } from '../plan/plan.js';
import type { ResultSet, Run, Trial } from '../result/format.js';
import { plannedRounds } from '../result/rounds.js';
import { keepSuperseded } from '../result/writer.js';
import { removeArtefacts } from './artefacts.js';
import { describeRun } from './describe-run.js';
import type { Observer } from './events.js';
import { Recording } from './recording.js';

type Parts = Record<string, unknown>;

/** Keeps the finished rounds. A broken one is redone whole, so that its pairs stay adjacent in time. */
export async function resumeRecording(
  { directory, run: stored, trials }: ResultSet,
  planned: Run,
  { experiment: { variants, cases } }: Plan,
  observer: Observer,
): Promise<Recording> {
  const current = hideSecrets(planned);
  refuseChange('workloads', workloadsOf(stored), workloadsOf(current));
  refuseChange('binaries', binariesOf(stored), binariesOf(current));
  for (const { name: variant } of variants) {
    const sides = [
      { run: stored, variant },
      { run: current, variant },
    ] as const;
    const ofPods = [...caseChanges(...sides)].flatMap(([{ workload }, changes]) =>
      changes.map(({ key }) => `${workload} ${key}`),
    );
    refuse('workloads', ofPods);
    const ofNode = nodeDifferences(...sides).map(({ key }) => `${key} of variant ${variant}`);
    refuse(
      ofNode.every((key) => key.startsWith('add-on ')) ? 'add-ons' : 'node',
      ofNode.map((key) => key.replace(/^add-on /, '')),
    );
  }
  const byRound = groupBy(trials, ({ round }) => round);
  const dueIn = (round = 0): number => cases.filter((each) => round <= plannedRounds(stored, each)).length;
  const isKept = ({ round }: Trial): boolean => byRound.get(round)!.length === variants.length * dueIn(round);
  // Their logs are about to be overwritten.
  const superseded = trials
    .filter((trial) => !isKept(trial))
    .map((trial) => ({ ...trial, log: undefined, seriesLog: undefined }));
  // In this order, a kill between any two steps loses nothing.
  await removeArtefacts(directory);
  await keepSuperseded(directory, superseded);
  const run: Run = { ...stored, status: 'running', reason: undefined, finishedAt: undefined };
  return Recording.start(directory, run, observer, trials.filter(isKept));
}

/** The changes that show without asking the target anything. */
export function refuseChangedJob({ run }: ResultSet, { spec }: Job): void {
  const { seed = run.seed, rounds = run.job?.rounds } = spec;
  refuseChange('job', run.job, { ...spec, seed, rounds });
}

/** The changes that show before a node is started. */
export function refuseChangedPlan({ run }: ResultSet, plan: Plan): void {
  const current = describeRun(plan);
  refuseChange('job', { ...run.job, provider: run.provider }, { ...current.job, provider: current.provider });
  // It brings the probe, and decides how trials are made.
  refuseChange('binaries', { nodebench: run.nodebenchVersion }, { nodebench: current.nodebenchVersion });
  // The kernel's count of memory moves by a few pages between boots.
  const isSameMemory =
    Math.abs((run.fingerprint.machine?.memoryBytes ?? 0) / plan.machine.memoryBytes - 1) < 0.01;
  const memory = isSameMemory ? { memoryBytes: plan.machine.memoryBytes } : {};
  refuseChange('machine', { ...run.fingerprint.machine, ...memory }, plan.machine);
}

/** Their pods are compared apart, and the harness may have learnt to measure more. */
function workloadsOf({ workloads }: Run): Parts {
  return Object.fromEntries(
    workloads.map(({ name, digest, params, primary, scenarios }) => [
      name,
      { digest, params, primary, scenarios },
    ]),
  );
}

function binariesOf({ fingerprint: { components, variants = {} } }: Run): Parts {
  const kubelets = Object.entries(variants).map(
    ([variant, { kubelet }]) => [`kubelet of variant ${variant}`, kubelet] as const,
  );
  const runtimes = Object.entries(variants).flatMap(([variant, { runtime = {} }]) =>
    Object.entries(runtime)
      .filter(([name]) => !components?.[name])
      .map(([name, program]) => [`${name} of variant ${variant}`, program] as const),
  );
  return { ...components, ...Object.fromEntries([...kubelets, ...runtimes]) };
}

function refuseChange(what: string, stored: Parts | undefined, current: Parts): void {
  // As they would be stored, where a key without a value is no key.
  const [before, now] = [stored ?? {}, current].map((parts) =>
    hideSecrets(JSON.parse(JSON.stringify(parts)) as Parts),
  );
  refuse(
    what,
    Object.keys({ ...before, ...now }).filter((key) => !isSame(before![key], now![key])),
  );
}

/** A value that was stored without a mark could have been anything. */
function isSame(stored: unknown, current: unknown): boolean {
  if (stored === UNMARKED) return true;
  if (Array.isArray(stored) && Array.isArray(current))
    return stored.length === current.length && stored.every((item, index) => isSame(item, current[index]));
  if (!isRecord(stored) || !isRecord(current)) return isDeepStrictEqual(stored, current);
  return Object.keys({ ...stored, ...current }).every((key) => isSame(stored[key], current[key]));
}

function refuse(what: string, changed: readonly string[]): void {
  if (changed.length === 0) return;
  throw new NodebenchError(
    'input',
    `Cannot resume: the ${what} changed since this run began: ${[...new Set(changed)].join(', ')}.`,
    {
      hint: 'Undo the change, which may be a flag left out, or start a new run, without --resume and with another --out.',
    },
  );
}
