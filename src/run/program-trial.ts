import { formatCpuList } from '../base/cpuset.js';
import { addProbeMetrics } from '../collect/probe-metrics.js';
import type { MeasurementRecord, PlacementRecord } from '../pods/probe-record.js';
import { mustBePinned, podRequest } from '../plan/cases.js';
import { TrialFault, type HeldPod } from '../testbed/testbed.js';
import type { Workload } from '../workload/load.js';
import { parseOutput } from '../workload/output.js';
import { requireProof, withDaemonUsage, type Evidence, type TrialContext } from './evidence.js';
import { startNeighbour } from './neighbour.js';
import { movementProblem, placementProblem } from './placement-proof.js';
import { awaitProbe, exitFault } from './probe-answers.js';

/** Holds the workload, starts its neighbour, proves where both are, releases the workload, and proves it again. */
export async function measureProgram(context: TrialContext, evidence: Evidence): Promise<void> {
  const { testbed, variant, cell, signal } = context;
  const { workload } = cell.pod;
  const { pod, start } = await holdWorkload(context, evidence);
  const podCpuBefore = await pod.readPodCpu?.();
  if (evidence.placement) evidence.placement.podQuotaCpus = podCpuBefore?.quotaCpus;
  requireProof(placementProblem(start.cpus, cell.pod, variant));
  await testbed.proveAddons?.(mustBePinned(cell.pod, variant) ? start.cpus : [], signal);

  // Started second, the neighbour is born with the shrunken shared pool and needs no reconciliation.
  const neighbour = cell.neighbour && (await startNeighbour(context, cell.neighbour, start.cpus, evidence));
  const record = await withDaemonUsage(testbed, evidence, () => {
    pod.probe.release();
    return awaitProbe(pod, pod.probe.measurement, workload.timeoutMs, signal);
  });
  addProbeMetrics(evidence, record);
  const podThrottledSeconds =
    ((await pod.readPodCpu?.())?.throttledSeconds ?? NaN) - (podCpuBefore?.throttledSeconds ?? NaN);
  evidence.add('pod_throttled_s', podThrottledSeconds, "this provider cannot see the pod's cgroup");

  const outputFault = judgeOutput(workload, record, pod.probe.output, evidence);
  requireProof(movementProblem(start.cpus, record.cpus));
  if (evidence.placement?.exclusive && record.each_busy_s.length > 0)
    evidence.placement.busySeconds = record.each_busy_s;
  if (outputFault) throw outputFault;
  if (record.quota_cpus !== start.quota_cpus)
    throw new TrialFault('invalid', 'placement', 'its CFS quota changed while it ran');
  await neighbour?.finish();
}

async function holdWorkload(
  context: TrialContext,
  evidence: Evidence,
): Promise<{ pod: HeldPod; start: PlacementRecord }> {
  const { testbed, variant, cell, podTimeoutMs, signal } = context;
  const pod = await testbed.launch(podRequest(cell.pod, variant), signal);
  evidence.probes.workload = pod.probe;
  evidence.podNames.workload = pod.name;
  const start = await awaitProbe(pod, pod.probe.askPlacement(), podTimeoutMs, signal);
  // The probe says how long it has been up, so the time that we took to reach it does not count.
  const startSeconds = (performance.now() - pod.requestedAtMs) / 1000 - start.age_s;
  evidence.add(
    'pod_start_s',
    startSeconds >= 0 ? startSeconds : undefined,
    "the node's clock runs faster than ours",
  );
  evidence.placement = {
    cpus: formatCpuList(start.cpus),
    exclusive: mustBePinned(cell.pod, variant) && !placementProblem(start.cpus, cell.pod, variant),
    quotaCpus: start.quota_cpus === 0 ? null : (start.quota_cpus ?? undefined),
    memoryNodes: start.memory_nodes || undefined,
  };
  return { pod, start };
}

function judgeOutput(
  { definition }: Workload,
  record: MeasurementRecord,
  output: string,
  evidence: Evidence,
): TrialFault | undefined {
  const { metrics, labels, answer } = parseOutput(definition, output);
  if (Object.keys(labels).length > 0) evidence.labels = labels;
  for (const [name, value] of Object.entries(metrics))
    evidence.add(name, value, 'the workload did not print it');
  const wrongAnswer =
    answer && new TrialFault('invalid', 'answer', `its answer check failed: ${answer.problem}`);
  // A program that says its answer is wrong also exits non-zero; one that crashes states no answer at all.
  const fault = (answer?.stated ? wrongAnswer : undefined) ?? exitFault(record, output) ?? wrongAnswer;
  const absent = Object.keys(metrics).filter(
    (name) => metrics[name] === undefined && !definition.metrics[name]?.optional,
  );
  return (
    fault ??
    (absent.length > 0
      ? new TrialFault('invalid', 'metric', `its output lacks ${absent.join(', ')}`)
      : undefined)
  );
}
