import type { V1Container } from '@kubernetes/client-node';
import type { KubeletDriver } from '../../experiment/drivers.js';
import type { PodPlan, Variant } from '../../experiment/experiment.js';

export interface DriverInput {
  params: Readonly<Record<string, string>>;
  /** The fewest pods that any variant has room for. */
  maxPods: number;
  /** Points at a parameter, or at all of them. */
  refuse: (message: string, hint: string, param?: string) => Error;
}

export interface Obstacle {
  reason: string;
  hint: string;
}

/** All that planning knows of one kind of kubelet workload. */
export interface DriverPlanner<Driver extends KubeletDriver> {
  /** With the container's own fields if it runs workloads/idler. Without, it runs the node's pause image. */
  plan(input: DriverInput): { driver: Driver; idler?: Partial<V1Container> };
  /** How many are on the node at once. */
  podCount(driver: Driver): number;
  /** The fields of its container that a job's `pod` may change. */
  patchable?: readonly (keyof V1Container)[];
  /** Why it could not work under this variant. */
  obstacle?(
    driver: Driver,
    setting: { variant: Variant; pod: PodPlan; apiServer: string },
  ): Obstacle | undefined;
  /** Beside starting and removing its pods. For estimates only. */
  seconds(driver: Driver): number;
  describe(driver: Driver): string;
  /** Metrics that come from the runtime's records, which only a node of our own shows. */
  runtimeMetrics?: RegExp;
  /** Gates beside the primary metric, wherever it is measured. */
  alsoGates?: string;
}
