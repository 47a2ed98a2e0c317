import { basename, join } from 'node:path';
import { messageOf } from '../base/errors.js';
import type { Job } from '../job/load.js';
import { makePlan } from '../plan/plan.js';
import { judgeRun, type Criteria, type Ruling } from './bisect-judgement.js';
import {
  canShareRun,
  chooseVariant,
  jobComparing,
  requireKubeletFile,
  type Kubelet,
} from './bisect-kubelets.js';
import { findFirstBad, type SearchResult } from './bisect-search.js';
import { reporterFor, type Observer, type RunEvent } from './events.js';
import { defaultDirectory } from './folder.js';
import { gatherPlanInput } from './planning.js';
import { runJob } from './run.js';

export interface BisectOptions extends Observer, Criteria {
  /** The variant whose settings every kubelet gets. Default: the job's last. */
  variant?: string | undefined;
  /** Each step's result set goes below it. Default: results/. */
  out?: string | undefined;
  onStep?: (step: Step) => void;
}

export interface Step extends Ruling {
  good: Kubelet;
  tested: Kubelet;
  /** Absent when the run failed. */
  directory?: string;
}

/** Finds the first kubelet that regresses or behaves differently, with one run of the job for each step. */
export async function bisect(
  job: Job,
  kubelets: readonly Kubelet[],
  options: BisectOptions,
): Promise<SearchResult<Kubelet>> {
  await refuseUnrunnable(job, kubelets, options);
  return findFirstBad({
    items: kubelets,
    canCompare: canShareRun,
    judge: async (good, tested) => (await takeStep(job, good, tested, options)).judgement,
  });
}

/** One step of another tool's search. A build that is missing or broken is unknown, and not bad input. */
export async function judgeBuild(
  job: Job,
  good: Kubelet,
  tested: Kubelet,
  options: BisectOptions,
): Promise<Step> {
  await refuseUnrunnable(job, [good], options);
  return takeStep(job, good, tested, options);
}

/** Bad input is refused at once, and not an hour into the search. */
async function refuseUnrunnable(
  job: Job,
  kubelets: readonly Kubelet[],
  options: BisectOptions,
): Promise<void> {
  const settings = chooseVariant(job, options.variant);
  kubelets.forEach(requireKubeletFile);
  const reporter = reporterFor(options);
  const singles = kubelets.map((kubelet) => jobComparing(job, settings, [kubelet]));
  const input = await gatherPlanInput(singles[0]!, reporter);
  for (const single of singles) makePlan({ ...input, job: single });
  if (job.spec.variants.length > 1)
    reporter.onProgress(`Every kubelet gets the other settings of the job's variant "${settings.name}".`);
}

async function takeStep(job: Job, good: Kubelet, tested: Kubelet, options: BisectOptions): Promise<Step> {
  const { signal, only } = options;
  const onEvent = (event: RunEvent): void => {
    // Behaviour is read and not tested, so it needs no significance.
    const isMoot =
      only === 'behaviour' && event.type === 'warning' && event.warning.code === 'too-few-rounds';
    if (!isMoot) options.onEvent?.(event);
  };
  onEvent({ type: 'status', message: `Comparing ${tested.label} with ${good.label}` });
  const pair = jobComparing(job, chooseVariant(job, options.variant), [good, tested]);
  const fresh = defaultDirectory(`${pair.spec.name}-${tested.name}`);
  const directory = options.out === undefined ? fresh : join(options.out, basename(fresh));
  let step: Step;
  try {
    requireKubeletFile(tested);
    const set = await runJob(pair, { out: directory, signal, onEvent });
    step = { good, tested, directory, ...judgeRun(set, options) };
  } catch (error) {
    if (signal?.aborted) throw error;
    step = { good, tested, judgement: 'unknown', reasons: [messageOf(error)] };
  }
  options.onStep?.(step);
  return step;
}
