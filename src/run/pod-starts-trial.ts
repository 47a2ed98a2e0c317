import { setTimeout as sleep } from 'node:timers/promises';
import { collecting } from '../collect/collector.js';
import type { PodStarts } from '../experiment/experiment.js';
import type { TrialContext } from './trial-context.js';

const PERCENTILES = { p50: 50, p90: 90, p99: 99, max: 100 };

/** Times idle pods from the create call until a watch shows them Running, as upstream's density tests do. */
export async function measurePodStarts(
  context: TrialContext,
  { pods, batch, intervalMs, background }: PodStarts,
): Promise<void> {
  const { node, evidence, signal } = context;
  // It is the kubelet that is timed here.
  await node.cluster!.settle(signal);
  await startBatch(context, background, 0);
  const latenciesMs: number[] = [];
  const startAll = async (): Promise<void> => {
    const startedAtMs = performance.now();
    while (latenciesMs.length < pods)
      latenciesMs.push(
        ...(await startBatch(context, Math.min(batch, pods - latenciesMs.length), intervalMs)),
      );
    const wallSeconds = (performance.now() - startedAtMs) / 1000;
    evidence.add('wall_s', wallSeconds);
    evidence.add('pods_per_s', pods / wallSeconds);
  };
  await collecting('placed', context, () => collecting('work', context, startAll));
  latenciesMs.sort((a, b) => a - b);
  // Nearest rank, so that the figures compare with upstream's.
  for (const [name, percentile] of Object.entries(PERCENTILES)) {
    evidence.add(`pod_start_${name}_ms`, latenciesMs[Math.ceil((pods * percentile) / 100) - 1]);
  }
}

async function startBatch(
  { node, plan, signal }: TrialContext,
  count: number,
  intervalMs: number,
): Promise<number[]> {
  const starts = Array.from({ length: count }, async (_, index) => {
    await sleep(index * intervalMs, undefined, { signal });
    const { requestedAtMs, runningAtMs } = await node.launch(plan.pods[0]!, signal);
    return runningAtMs! - requestedAtMs;
  });
  // Even after a failure every create must be over, or a pod could appear behind the teardown.
  await Promise.allSettled(starts);
  return Promise.all(starts);
}
