import { Readings } from '../collect/readings.js';
import type { ProbeSession } from '../pods/probe-session.js';
import type { Job } from '../job/load.js';
import type { Cell } from '../plan/cases.js';
import type { PlannedVariant } from '../plan/variants.js';
import { TrialFault, type Testbed } from '../testbed/testbed.js';
import type { Trial } from '../result/format.js';

export interface TrialContext {
  testbed: Testbed;
  variant: PlannedVariant;
  cell: Cell;
  podTimeoutMs: number;
  signal: AbortSignal;
  /** Its metric sources are read around the trial. */
  job?: Job;
}

/** What a trial has shown so far. It is stored however the trial ends. */
export class Evidence extends Readings {
  placement: Trial['placement'];
  neighbour: Trial['neighbour'];
  labels: Trial['labels'];
  sources: Trial['sources'];
  seriesLog = '';
  readonly podNames: { workload?: string | undefined; neighbour?: string | undefined } = {};
  readonly probes: { workload?: ProbeSession; neighbour?: ProbeSession } = {};

  get log(): string {
    const { workload, neighbour } = this.probes;
    return `${workload?.output ?? ''}${neighbour ? `--- neighbour ---\n${neighbour.output}` : ''}`;
  }
}

export function requireProof(problem: string | undefined): void {
  if (problem) throw new TrialFault('invalid', 'placement', problem);
}

/** Runs `measure`, and adds what the kubelet and the runtime used meanwhile. */
export async function withDaemonUsage<T>(
  testbed: Testbed,
  readings: Readings,
  measure: () => Promise<T>,
): Promise<T> {
  const before = await testbed.readUsage?.();
  const result = await measure();
  const after = await testbed.readUsage?.();
  const reason = 'this provider cannot see the daemon';
  for (const daemon of ['kubelet', 'runtime'] as const) {
    readings.add(
      `${daemon}_cpu_s`,
      (after?.[daemon].cpuSeconds ?? NaN) - (before?.[daemon].cpuSeconds ?? NaN),
      reason,
    );
    readings.add(`${daemon}_memory_bytes`, after?.[daemon].memoryBytes, reason);
  }
  return result;
}
