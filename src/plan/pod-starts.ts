import { parseDurationMs } from '../base/duration.js';
import type { Driver, PodStarts } from '../experiment/experiment.js';
import type { Job } from '../job/load.js';
import type { Workload } from '../workload/load.js';
import type { PlannedVariant } from './variants.js';

const DEFAULT_MAX_PODS = 110;
// For estimates only, from a busy node with one reserved CPU: to create and remove a pod, and to see a batch run.
const COST_S = { pod: 0.7, batch: 1 };

/** The parameters of a `driver: pod-starts` workload. A wrong one is NaN. */
function podStartsOf({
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

export function planPodStarts(
  { file }: Job,
  index: number,
  workload: Workload,
  variants: readonly PlannedVariant[],
): Driver {
  const path = ['workloads', index, 'params'];
  const starts = podStartsOf(workload.params);
  if (Object.values(starts).some(Number.isNaN)) {
    throw file.errorAt(
      path,
      `${workload.name} has a parameter that it cannot use.`,
      'pods and batch are whole numbers from 1, background from 0, and interval a duration like 100ms.',
    );
  }
  for (const { name, node } of variants) {
    const { maxPods: configured } = node.kubelet.config;
    const maxPods = (Number(configured) || DEFAULT_MAX_PODS) - (node.addons?.pods ?? 0);
    if (starts.pods + starts.background <= maxPods) continue;
    throw file.errorAt(
      path,
      `${workload.name} needs ${starts.pods + starts.background} pods${starts.background > 0 ? ' with its background' : ''}, and variant ${name} allows ${maxPods}.`,
      "Start fewer, or raise the kubelet's maxPods.",
    );
  }
  return { kind: 'pod-starts', ...starts };
}
