import { collecting } from '../collect/collector.js';
import type { Evidence } from '../collect/evidence.js';
import type { PodPlan } from '../experiment/experiment.js';
import { NodeStall, programProbe, TrialFault, type HeldPod } from '../pods/bench-node.js';
import type { MeasurementRecord, PlacementRecord } from '../pods/probe-record.js';
import { parseOutput } from '../workload/output.js';
import { movementProblem } from './placement-proof.js';
import { Placements } from './placements.js';
import { awaitProbe, exitFault } from './probe-answers.js';
import type { TrialContext } from './trial-context.js';

/** Holds every pod, proves where they are, sets the neighbours to work, releases the workload, and proves it all again. */
export async function measureProgram(context: TrialContext): Promise<void> {
  const { plan, pods, evidence, signal } = context;
  const placements = new Placements(context);
  const [first, ...others] = plan.pods;
  const measured = await launch(context, first!);
  addStartTime(evidence, measured, await placements.look(measured));
  placements.prove();
  // Started later, they are born with the shrunken shared pool.
  for (const pod of others) await blaming(pod, async () => placements.look(await launch(context, pod)));
  await placements.proveOnceReconciled();
  const neighbours = pods.filter((pod) => pod.plan.role === 'neighbour');

  await collecting('placed', context, async () => {
    for (const pod of neighbours) await blaming(pod.plan, () => startNeighbour(context, pod));
    const atStart = await placements.look(measured);
    const probe = programProbe(measured);
    const record = await collecting('work', context, () => {
      probe.release();
      return awaitProbe(measured, probe.measurement, first!.program!.timeoutMs, signal);
    });
    const outputFault = judgeOutput(measured, record, evidence);
    const movement = movementProblem(atStart, record);
    if (movement) throw new TrialFault('invalid', 'placement', movement);
    if (outputFault) throw outputFault;
    for (const pod of neighbours) {
      const end = await blaming(pod.plan, () => stopNeighbour(context, pod));
      placements.note(pod, pod.plan.program!.container, end);
    }
    placements.prove();
  });
}

async function launch({ node, pods, signal }: TrialContext, plan: PodPlan): Promise<HeldPod> {
  const pod = await node.launch(plan, signal);
  pods.push(pod);
  return pod;
}

function addStartTime(evidence: Evidence, { requestedAtMs }: HeldPod, { age_s }: PlacementRecord): void {
  // The probe says how long it has been up, so the time that we took to reach it does not count.
  const seconds = (performance.now() - requestedAtMs) / 1000 - age_s;
  evidence.add('pod_start_s', seconds >= 0 ? seconds : undefined, "the node's clock runs faster than ours");
}

function judgeOutput(pod: HeldPod, record: MeasurementRecord, evidence: Evidence): TrialFault | undefined {
  const { output } = programProbe(pod);
  const { metrics, missing, metricProblem, labels, answer, warnings } = parseOutput(
    pod.plan.program!.output,
    output,
  );
  if (Object.keys(labels).length > 0) evidence.labels = labels;
  for (const [name, value] of Object.entries(metrics)) evidence.add(name, value, missing[name]);
  evidence.warnings.push(...warnings);
  const wrongAnswer =
    answer && new TrialFault('invalid', 'answer', `its answer check failed: ${answer.problem}`);
  // A program that says its answer is wrong also exits non-zero; one that crashes states no answer at all.
  const fault = (answer?.stated ? wrongAnswer : undefined) ?? exitFault(record, output) ?? wrongAnswer;
  return fault ?? (metricProblem ? new TrialFault('invalid', 'metric', metricProblem) : undefined);
}

async function startNeighbour({ podTimeoutMs, signal }: TrialContext, pod: HeldPod): Promise<void> {
  const probe = programProbe(pod);
  probe.release();
  // An aggressor says when its workers are up. For any other program, the probe answers only after its exec.
  await awaitProbe<unknown>(
    pod,
    pod.plan.program!.repeats ? probe.askPlacement() : probe.firstLine,
    podTimeoutMs,
    signal,
  );
}

/** Proves that it worked throughout, and adds what it got done. */
async function stopNeighbour(
  { evidence, podTimeoutMs, signal }: TrialContext,
  pod: HeldPod,
): Promise<MeasurementRecord> {
  const { repeats, timeoutMs, output } = pod.plan.program!;
  const probe = programProbe(pod);
  probe.stop();
  // A repeated workload finishes its current run first. An aggressor stops at once.
  const record = await awaitProbe(pod, probe.measurement, repeats ? timeoutMs : podTimeoutMs, signal);
  const fault = exitFault(record, probe.output);
  if (fault) throw fault;
  if (!record.stopped) throw new TrialFault('invalid', 'neighbour', 'it ended before the workload did');
  const { metrics, answer } = parseOutput(output, probe.output);
  if (answer) throw new TrialFault('invalid', 'neighbour', answer.problem);
  evidence.add('neighbour_work_per_s', repeats ? record.runs / record.wall_s : metrics.work_per_s);
  evidence.add('neighbour_cpu_ratio', (record.cpu_s ?? NaN) / record.wall_s);
  return record;
}

/** Another pod's trouble says nothing against the workload. */
async function blaming<T>({ role }: PodPlan, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof TrialFault) || error instanceof NodeStall) throw error;
    throw new TrialFault('invalid', role, `its ${role} failed: ${error.message}`);
  }
}
