import { setTimeout as sleep } from 'node:timers/promises';
import { mean, sum } from 'simple-statistics';
import { messageOf } from '../../base/errors.js';
import { CONTAINERD_SOCKET } from '../../cluster/layout.js';
import { Sandboxes, type StartTimes } from '../../cluster/sandboxes.js';
import type { Evidence } from '../../collect/evidence.js';
import type { PodStarts } from '../../experiment/drivers.js';
import { TrialFault, type HeldPod } from '../../pods/bench-node.js';
import type { TrialContext } from '../trial-context.js';
import { addPercentiles, awaitKubelet, measured, spreadPausesMs, startPods } from './idle-pods.js';
import { watchNodeClock, type NodeClock } from './node-clock.js';

/** Each lies between two neighbours of a timeline. */
const PHASES = ['kubelet', 'sandbox', 'container', 'report'];
const UNSEEN = "this provider cannot see the runtime's records";

type Timeline = [requested: number, sandboxCreated: number, created: number, started: number, seen: number];

/** Times idle pods from the create call until the container runs, and until a watch shows them Running. */
export async function measurePodStarts(context: TrialContext, driver: PodStarts): Promise<void> {
  const { node, evidence, signal } = context;
  const { runOnNode, connectToSocket } = node.cluster!;
  await node.cluster!.settle(signal);
  const readClock = runOnNode && connectToSocket && (await watchNodeClock(runOnNode));
  const first = await startPods(context, driver.startedFirst);
  const batches = await measured(context, () => startBatches(context, driver, first));
  const wallSeconds = sum(batches.map((batch) => lastSeenAtMs(batch) - batch[0]!.requestedAtMs)) / 1000;
  const pods = batches.flat();
  evidence.add('wall_s', wallSeconds);
  evidence.add('pods_per_s', pods.length / wallSeconds);
  addPercentiles(
    evidence,
    'pod_start',
    pods.map(({ requestedAtMs, runningAtMs }) => runningAtMs! - requestedAtMs),
  );
  if (!readClock) return addPhases(evidence, []);
  const [clock, times] = [await readClock(), await readStartTimes(context)];
  addPhases(
    evidence,
    pods.map((pod) => timelineOf(pod, times.get(pod.name!), clock)),
  );
}

/**
 * A pod is seen Running just after a relist. One that is created at that moment is seen at the next relist, whether
 * it took 200 ms to start or 900. So each batch waits for another part of the period first.
 */
async function startBatches(
  context: TrialContext,
  { pods, batch, intervalMs, spreadMs }: PodStarts,
  first: HeldPod[],
): Promise<HeldPod[][]> {
  const { round, signal } = context;
  const batches: HeldPod[][] = [];
  for (const [index, pauseMs] of spreadPausesMs(Math.ceil(pods / batch), spreadMs, round).entries()) {
    // A collector may have been slow to open. Whole periods later, the relist is at the same point.
    let waitMs = lastSeenAtMs(batches.at(-1) ?? first) + pauseMs - performance.now();
    if (waitMs < 0) waitMs = spreadMs > 0 ? spreadMs + (waitMs % spreadMs) : 0;
    await sleep(waitMs, undefined, { signal });
    batches.push(await startPods(context, Math.min(batch, pods - index * batch), intervalMs));
  }
  return batches;
}

function lastSeenAtMs(pods: readonly HeldPod[]): number {
  return Math.max(0, ...pods.map(({ runningAtMs }) => runningAtMs!));
}

/** Read afterwards, so that nothing watches the node while it is timed. */
async function readStartTimes(context: TrialContext): Promise<Map<string, StartTimes>> {
  const { namespace, connectToSocket } = context.node.cluster!;
  const sandboxes = new Sandboxes((signal) => connectToSocket!(CONTAINERD_SOCKET, signal));
  try {
    return await awaitKubelet(context, "the runtime's records", (signal) =>
      sandboxes.startTimes(namespace, signal).catch((error: unknown) => {
        throw new TrialFault('failed', 'node', `cannot read the runtime's records: ${messageOf(error)}`);
      }),
    );
  } finally {
    sandboxes.close();
  }
}

function timelineOf(
  { name, requestedAtMs, runningAtMs }: HeldPod,
  times: StartTimes | undefined,
  { offsetMs, errorMs }: NodeClock,
): Timeline {
  if (!times)
    throw new TrialFault('invalid', 'node', `the runtime has no record of a single start of ${name}`);
  const timeline: Timeline = [
    requestedAtMs,
    times.sandboxCreatedMs - offsetMs,
    times.containerCreatedMs - offsetMs,
    times.containerStartedMs - offsetMs,
    runningAtMs!,
  ];
  if (PHASES.every((_, index) => timeline[index + 1]! >= timeline[index]! - errorMs)) return timeline;
  throw new TrialFault('invalid', 'node', `the runtime's times for ${name} are out of order with our own`);
}

/** Means, since those add up to the whole. */
function addPhases(evidence: Evidence, timelines: readonly Timeline[]): void {
  addPercentiles(
    evidence,
    'container_start',
    timelines.map(([requested, , , started]) => started - requested),
    UNSEEN,
  );
  for (const [index, phase] of PHASES.entries()) {
    const lengthsMs = timelines.map((timeline) => timeline[index + 1]! - timeline[index]!);
    evidence.add(`phase_${phase}_ms`, lengthsMs.length > 0 ? mean(lengthsMs) : undefined, UNSEEN);
  }
}
