import { parseDurationMs } from '../base/duration.js';
import type { Job } from '../job/load.js';
import type { Cell } from './cases.js';
import type { PlannedVariant } from './variants.js';

const DEFAULT_MAX_PODS = 110;
// For estimates only, from a busy node with one reserved CPU: to create and remove a pod, and to see a batch run.
const COST_S = { pod: 0.7, batch: 1 };

export interface PodStarts {
  pods: number;
  batch: number;
  intervalMs: number;
  background: number;
}

/** The parameters of a `driver: pod-starts` workload. A wrong one is NaN. */
export function podStartsOf({
  pods = '1',
  batch = '1',
  interval = '0s',
  background = '0',
}: Record<string, string>): PodStarts {
  const count = (text: string, least: number): number =>
    /^\d+$/.test(text) && Number(text) >= least ? Number(text) : NaN;
  return {
    pods: count(pods, 1),
    batch: count(batch, 1),
    intervalMs: parseDurationMs(interval) ?? NaN,
    background: count(background, 0),
  };
}

export function podStartsSeconds({ pods, batch, intervalMs, background }: PodStarts): number {
  const batches = Math.ceil(pods / batch);
  return (pods + background) * COST_S.pod + batches * COST_S.batch + ((pods - batches) * intervalMs) / 1000;
}

export function refuseImpossibleStarts(
  { file }: Job,
  { index, pod: { workload } }: Cell,
  { name, kubelet, addonSet }: PlannedVariant,
): void {
  if (workload.source.kind !== 'pod-starts') return;
  const path = ['workloads', index, 'params'];
  const starts = podStartsOf(workload.params);
  if (Object.values(starts).some(Number.isNaN)) {
    throw file.errorAt(
      path,
      `${workload.name} has a parameter that it cannot use.`,
      'pods and batch are whole numbers from 1, background from 0, and interval a duration like 100ms.',
    );
  }
  const maxPods =
    (typeof kubelet.maxPods === 'number' ? kubelet.maxPods : DEFAULT_MAX_PODS) - (addonSet?.pods ?? 0);
  if (starts.pods + starts.background > maxPods) {
    throw file.errorAt(
      path,
      `${workload.name} needs ${starts.pods + starts.background} pods${starts.background > 0 ? ' with its background' : ''}, and variant ${name} allows ${maxPods}.`,
      "Start fewer, or raise the kubelet's maxPods.",
    );
  }
}
