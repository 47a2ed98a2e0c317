import { setTimeout as sleep } from 'node:timers/promises';
import { collecting } from '../collect/collector.js';
import type { Evidence } from '../collect/evidence.js';
import { outputInSlices } from '../collect/frozen-time.js';
import { mayMeetDaemons, type PodPlan } from '../experiment/experiment.js';
import { programProbe, TrialFault, type HeldPod } from '../pods/bench-node.js';
import { withServerAddress } from '../pods/pod-spec.js';
import type { MeasurementRecord, PlacementRecord } from '../pods/probe-record.js';
import { parseOutput } from '../workload/output.js';
import { blaming, startNeighbour, stopNeighbour } from './neighbours.js';
import { movementProblem } from './placement-proof.js';
import { Placements } from './placements.js';
import { awaitProbe, exitFault } from './probe-answers.js';
import { addLoadDoubts, awaitReady, measureServer } from './server.js';
import type { TrialContext } from './trial-context.js';

/** Holds every pod, proves where they are, sets the neighbours to work, measures, and proves it all again. */
export async function measureProgram(context: TrialContext): Promise<void> {
  const { pods } = context;
  const placements = new Placements(context);
  const measured = await holdPods(context, placements);
  await context.pause?.();
  await awaitAfterWork(context);
  const neighbours = pods.filter(({ plan }) => plan.role === 'neighbour');
  await collecting('placed', context, async () => {
    for (const pod of neighbours) await blaming(pod.plan, () => startNeighbour(context, pod));
    const atStart = await placements.look(measured);
    const record = await collecting('work', context, () => work(context, measured, placements));
    const outputFault = judgeOutput(context, measured, record);
    const movement = movementProblem(atStart, record);
    if (movement) throw new TrialFault('invalid', 'placement', movement);
    if (outputFault) throw outputFault;
    for (const pod of neighbours)
      placements.note(
        pod,
        pod.plan.program!.container,
        await blaming(pod.plan, () => stopNeighbour(context, pod)),
      );
    for (const pod of pods) if (Object.keys(pod.probes).length > 1) await placements.look(pod);
    placements.prove();
  });
}

/** Resolves with the measured pod. A server is running and ready by then. */
async function holdPods(context: TrialContext, placements: Placements): Promise<HeldPod> {
  const { node, plan, pods, evidence, signal } = context;
  const { driver } = context.case;
  const launch = async (pod: PodPlan): Promise<PlacementRecord> => {
    pods.push(await node.launch(pod, signal));
    return placements.look(pods.at(-1)!);
  };
  const start = await launch(plan.pods[0]!);
  const measured = pods[0]!;
  addStartTime(evidence, measured, start);
  placements.prove();
  requireDisk(evidence, measured, start);
  if (driver.kind === 'server') programProbe(measured).release();
  // Started later, they are born with the shrunken shared pool.
  for (const pod of plan.pods.slice(1)) {
    const addressed = pod.role === 'load' ? withServerAddress(pod, await measured.address!(signal)) : pod;
    await blaming(pod, () => launch(addressed));
  }
  if (driver.kind === 'server') await awaitReady(context, measured, driver);
  await placements.proveOnceReconciled();
  return measured;
}

/**
 * The kubelet reports a pod's start, and closes its books on the last trial's, up to two seconds after the event. That
 * work runs on the reserved CPUs, so it would count against a variant that is not pinned, and against no other.
 */
async function awaitAfterWork({ node, pods, signal, case: each }: TrialContext): Promise<void> {
  if (!mayMeetDaemons(each)) return;
  await node.cluster?.settle(signal);
  for (const pod of pods) await pod.reported?.(signal);
}

function work(context: TrialContext, measured: HeldPod, placements: Placements): Promise<MeasurementRecord> {
  const { pods, evidence, signal, slices, pause } = context;
  const { driver, plans } = context.case;
  const stretch = slices ? Object.keys(plans).length : 1;
  const runToEnd = (pod: HeldPod): Promise<MeasurementRecord> => {
    programProbe(pod).release();
    return awaitProbe(pod, programProbe(pod).measurement, pod.plan.program!.timeoutMs * stretch, signal);
  };
  if (slices) return pause!().then(() => runToEnd(measured).finally(pause));
  if (driver.kind !== 'server') return runToEnd(measured);
  const load = pods.find(({ plan }) => plan.role === 'load');
  if (!load) return measureServer(context, measured, () => sleep(driver.durationMs, undefined, { signal }));
  return measureServer(context, measured, () =>
    blaming(load.plan, async () => {
      const record = await runToEnd(load);
      placements.note(load, load.plan.program!.container, record);
      const fault = judgeOutput(context, load, record);
      if (fault) throw fault;
      addLoadDoubts(evidence, placements.lastSeen(measured), load, record);
    }),
  );
}

function addStartTime(evidence: Evidence, { requestedAtMs }: HeldPod, { age_s }: PlacementRecord): void {
  // The probe says how long it has been up, so the time that we took to reach it does not count.
  const seconds = (performance.now() - requestedAtMs) / 1000 - age_s;
  evidence.add('pod_start_s', seconds >= 0 ? seconds : undefined, "the node's clock runs faster than ours");
}

function requireDisk(
  evidence: Evidence,
  { plan }: HeldPod,
  { file_system: fileSystem }: PlacementRecord,
): void {
  const { disk } = plan.program!;
  if (!disk) return;
  if (!fileSystem || /^(tmpfs|ramfs) /.test(fileSystem))
    throw new TrialFault(
      'invalid',
      'placement',
      `${disk} should be on a real disk, but is ${fileSystem ?? 'not mounted'}`,
    );
  evidence.labels = { file_system: fileSystem };
}

function judgeOutput(
  { evidence, slices }: TrialContext,
  pod: HeldPod,
  record: MeasurementRecord,
): TrialFault | undefined {
  const { output, droppedBytes } = programProbe(pod);
  const rules = pod.plan.program!.output;
  const printed = parseOutput(rules, output);
  const { metrics, missing, metricProblem, labels, answer, warnings } = slices
    ? outputInSlices(printed, rules, record, slices)
    : printed;
  // A server's log lines are no description of its work.
  if (Object.keys(labels).length > 0 && !record.stopped) evidence.labels = { ...labels, ...evidence.labels };
  for (const [name, value] of Object.entries(metrics)) evidence.add(name, value, missing[name]);
  evidence.warnings.push(...warnings);
  if (droppedBytes > 0) {
    const message =
      "The server printed megabytes, which the node's daemons had to carry while it was measured. Turn its access log off.";
    evidence.warnings.push({ code: 'server-output', message });
  }
  const wrongAnswer =
    answer && new TrialFault('invalid', 'answer', `its answer check failed: ${answer.problem}`);
  // A program that says its answer is wrong also exits non-zero; one that crashes states no answer at all.
  const fault = (answer?.stated ? wrongAnswer : undefined) ?? exitFault(record, output) ?? wrongAnswer;
  return fault ?? (metricProblem ? new TrialFault('invalid', 'metric', metricProblem) : undefined);
}
