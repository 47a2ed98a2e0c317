import { podRequest } from '../plan/cases.js';
import type { Plan } from '../plan/plan.js';
import type { Testbed } from '../testbed/testbed.js';

/** Has the cluster accept every pod of the plan, and its objects, so that none is refused hours into a run. */
export async function validatePlan(
  { cells, variants }: Plan,
  testbed: Testbed,
  signal: AbortSignal,
): Promise<void> {
  for (const { pod, neighbour } of cells) {
    for (const variant of variants) await testbed.validate?.(podRequest(pod, variant), signal);
    if (neighbour) await testbed.validate?.(podRequest(neighbour), signal);
  }
}
