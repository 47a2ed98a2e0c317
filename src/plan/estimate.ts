import { sum } from 'simple-statistics';
import { drivesKubelet } from '../experiment/drivers.js';
import type { Case, Experiment } from '../experiment/experiment.js';
import { shareOneNode } from '../experiment/residence.js';
import type { JobWorkloads } from '../workload/load.js';
import { driverSeconds } from './drivers/drivers.js';

// What the harness adds on a small machine, for estimates only.
const OVERHEAD_S = { node: 6, kubelet: 2.8, pod: 0.5 };

export function startSeconds({ residentNodes }: Experiment): number {
  return OVERHEAD_S.node * residentNodes;
}

export function roundSeconds(
  { variants, cases, residentNodes }: Experiment,
  { listed }: JobWorkloads,
): number {
  const secondsOf = ({ workload: name, driver, plans }: Case): number =>
    OVERHEAD_S.pod * Object.values(plans)[0]!.pods.length +
    (drivesKubelet(driver)
      ? driverSeconds(driver)
      : listed.find(({ workload }) => workload.name === name)!.workload.estimatedSeconds);
  const closer = cases.filter(({ interleave }) => interleave !== 'rounds').length;
  const restarts = shareOneNode(variants)
    ? 0
    : Number(closer < cases.length) + (residentNodes > 1 ? 0 : closer);
  const reboots =
    residentNodes === 1 && new Set(variants.map(({ node }) => JSON.stringify(node.runtime))).size > 1;
  const restartSeconds = OVERHEAD_S.kubelet + (reboots ? OVERHEAD_S.node : 0);
  return variants.length * (restarts * restartSeconds + sum(cases.map(secondsOf)));
}
