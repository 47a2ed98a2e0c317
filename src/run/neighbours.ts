import { spanOf } from '../collect/frozen-time.js';
import type { PodPlan } from '../experiment/experiment.js';
import { NodeStall, programProbe, TrialFault, type HeldPod } from '../pods/bench-node.js';
import type { MeasurementRecord } from '../pods/probe-record.js';
import { parseOutput } from '../workload/output.js';
import { awaitProbe, exitFault } from './probe-answers.js';
import type { TrialContext } from './trial-context.js';

export async function startNeighbour({ podTimeoutMs, signal }: TrialContext, pod: HeldPod): Promise<void> {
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
export async function stopNeighbour(
  { evidence, podTimeoutMs, signal, slices }: TrialContext,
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
  const seconds = slices?.secondsIn(spanOf(record)) ?? record.wall_s;
  const work = repeats ? record.runs : (metrics.work_per_s ?? NaN) * record.wall_s;
  evidence.add('neighbour_work_per_s', work / seconds);
  evidence.add('neighbour_cpu_ratio', (record.cpu_s ?? NaN) / seconds);
  return record;
}

/** Another pod's trouble says nothing against the workload. */
export async function blaming<T>({ role }: PodPlan, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof TrialFault) || error instanceof NodeStall) throw error;
    throw new TrialFault('invalid', role, `its ${role} failed: ${error.message}`);
  }
}
