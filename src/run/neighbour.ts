import { setTimeout as sleep } from 'node:timers/promises';
import { formatCpuList, type CpuSet } from '../base/cpuset.js';
import { parseDurationMs } from '../base/duration.js';
import { podRequest, type PlannedPod } from '../plan/cases.js';
import { NodeStall, TrialFault, type HeldPod } from '../testbed/testbed.js';
import { parseOutput } from '../workload/output.js';
import { requireProof, type Evidence, type TrialContext } from './evidence.js';
import { neighbourProblem } from './placement-proof.js';
import { awaitProbe, exitFault } from './probe-answers.js';

const DEFAULT_RECONCILE_PERIOD = '10s';
const RECHECK_MS = 250;

export interface Neighbour {
  /** Stops it, proves that it worked in the right place throughout, and adds what it got done. */
  finish(): Promise<void>;
}

/** Resolves once the neighbour is at work, off the workload's exclusive CPUs. */
export function startNeighbour(
  context: TrialContext,
  planned: PlannedPod,
  workloadCpus: CpuSet,
  evidence: Evidence,
): Promise<Neighbour> {
  const { testbed, variant, cell, podTimeoutMs, signal } = context;
  const { workload, repeat } = planned;
  const problemWith = (cpus: CpuSet): string | undefined => {
    evidence.neighbour = { name: workload.name, cpus: formatCpuList(cpus) };
    return neighbourProblem(cpus, workloadCpus, cell.pod, variant);
  };

  // It is normally born in the right place. If not, the CPU manager may move it at its next reconciliation.
  async function provePlacement(pod: HeldPod): Promise<void> {
    const period = variant.kubelet.cpuManagerReconcilePeriod;
    const giveUpAtMs =
      performance.now() +
      (parseDurationMs(typeof period === 'string' ? period : DEFAULT_RECONCILE_PERIOD) ?? 0) +
      1000;
    for (;;) {
      const problem = problemWith(
        (await awaitProbe(pod, pod.probe.askPlacement(), podTimeoutMs, signal)).cpus,
      );
      if (!problem || performance.now() > giveUpAtMs) return requireProof(problem);
      await sleep(RECHECK_MS, undefined, { signal });
    }
  }

  async function finish(pod: HeldPod): Promise<void> {
    pod.probe.stop();
    // A repeated workload finishes its current run first. An aggressor stops at once.
    const record = await awaitProbe(
      pod,
      pod.probe.measurement,
      repeat ? workload.timeoutMs : podTimeoutMs,
      signal,
    );
    const fault = exitFault(record, pod.probe.output);
    if (fault) throw fault;
    if (!record.stopped) throw new TrialFault('invalid', 'neighbour', 'it ended before the workload did');
    requireProof(problemWith(record.cpus));
    const { metrics, answer } = parseOutput(workload.definition, pod.probe.output);
    if (answer) throw new TrialFault('invalid', 'neighbour', answer.problem);
    evidence.add('neighbour_work_per_s', repeat ? record.runs / record.wall_s : metrics.work_per_s);
    evidence.add('neighbour_cpu_ratio', record.cpu_s / record.wall_s);
  }

  return blamingNeighbour(async () => {
    const pod = await testbed.launch(podRequest(planned), signal);
    evidence.probes.neighbour = pod.probe;
    evidence.podNames.neighbour = pod.name;
    await provePlacement(pod);
    pod.probe.release();
    // An aggressor says when its workers are up. For any other program, the probe answers only after its exec.
    await awaitProbe<unknown>(
      pod,
      repeat ? pod.probe.askPlacement() : pod.probe.firstLine,
      podTimeoutMs,
      signal,
    );
    return { finish: () => blamingNeighbour(() => finish(pod)) };
  });
}

async function blamingNeighbour<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof TrialFault) || error instanceof NodeStall || error.kind === 'placement')
      throw error;
    throw new TrialFault('invalid', 'neighbour', `its neighbour failed: ${error.message}`);
  }
}
