import { sum } from 'simple-statistics';
import { distinct } from '../analysis/grouping.js';
import { listOf } from '../analysis/wording.js';
import { drivesKubelet } from '../experiment/drivers.js';
import { mayMeetDaemons, type Case, type Experiment } from '../experiment/experiment.js';
import { shareOneNode, startsSideBySide } from '../experiment/residence.js';
import type { JobWorkloads } from '../workload/load.js';
import { driverSeconds } from './drivers/drivers.js';

// What the harness adds on a small machine, for estimates only.
const OVERHEAD_S = { node: 6, kubelet: 2.8, pod: 0.45, afterWork: 1 };
const GUESSED_S = 5;

/** Empty unless the estimate rests on a guess. */
export function guessSentence({ cases }: Experiment, loaded: JobWorkloads): string {
  const guessed = cases.filter((each) => !drivesKubelet(each.driver) && !workloadSeconds(each, loaded));
  const names = listOf(distinct(guessed.map(({ workload }) => workload)));
  return names && `That guesses ${GUESSED_S}s for each trial of ${names}.`;
}

function workloadSeconds(each: Case, { listed }: JobWorkloads): number | undefined {
  return listed.find(({ workload }) => workload.name === each.workload)!.workload.estimatedSeconds;
}

export function startSeconds({ residentNodes }: Experiment): number {
  return OVERHEAD_S.node * residentNodes;
}

export function roundSeconds(experiment: Experiment, loaded: JobWorkloads): number {
  const { variants, cases, residentNodes } = experiment;
  const secondsOf = (each: Case): number =>
    OVERHEAD_S.pod * Object.values(each.plans)[0]!.pods.length +
    (mayMeetDaemons(each) && !startsSideBySide(experiment, each) ? OVERHEAD_S.afterWork : 0) +
    (drivesKubelet(each.driver) ? driverSeconds(each.driver) : (workloadSeconds(each, loaded) ?? GUESSED_S));
  const closer = cases.filter(({ interleave }) => interleave !== 'rounds').length;
  const restarts = shareOneNode(variants)
    ? 0
    : Number(closer < cases.length) + (residentNodes > 1 ? 0 : closer);
  const reboots =
    residentNodes === 1 && new Set(variants.map(({ node }) => JSON.stringify(node.runtime))).size > 1;
  const restartSeconds = OVERHEAD_S.kubelet + (reboots ? OVERHEAD_S.node : 0);
  return variants.length * (restarts * restartSeconds + sum(cases.map(secondsOf)));
}
