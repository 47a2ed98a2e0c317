import type { DriverOf, KubeletDriver } from '../../experiment/drivers.js';
import type { DriverPlanner } from './planner.js';
import { podProbes } from './pod-probes.js';
import { podResizes } from './pod-resizes.js';
import { podStarts } from './pod-starts.js';

// For estimates only, from a busy node with one reserved CPU: to create and remove a pod.
const POD_S = 0.7;

const PLANNERS: { [Kind in KubeletDriver['kind']]: DriverPlanner<DriverOf<Kind>> } = {
  'pod-starts': podStarts,
  'pod-probes': podProbes,
  'pod-resizes': podResizes,
};

export function plannerOf({ kind }: Pick<KubeletDriver, 'kind'>): DriverPlanner<KubeletDriver> {
  return PLANNERS[kind];
}

export function driverSeconds(driver: KubeletDriver): number {
  const planner = plannerOf(driver);
  return planner.podCount(driver) * POD_S + planner.seconds(driver);
}
