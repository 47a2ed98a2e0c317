import type { Workload } from '../workload/load.js';
import type { Runnable } from '../workload/prepare.js';

/** Prepares every workload that is a program. One at a time, since builds and pulls fill the machine. */
export async function prepareAll(
  workloads: readonly Workload[],
  prepare: (workload: Workload) => Promise<Runnable>,
): Promise<Map<Workload, Runnable>> {
  const runnables = new Map<Workload, Runnable>();
  for (const workload of workloads) {
    if (workload.source.kind !== 'pod-starts') runnables.set(workload, await prepare(workload));
  }
  return runnables;
}
