import { setMaxListeners } from 'node:events';
import { NodebenchError } from '../../base/errors.js';
import { providerOptionsOf } from '../../experiment/target.js';
import type { Fleet } from '../../job/fleet.js';
import type { Job } from '../../job/load.js';
import type { Plan } from '../../plan/plan.js';
import { identifyMachines } from '../../provider/identity.js';
import { loadWorkloads } from '../../workload/load.js';
import type { RunEvent } from '../events.js';
import { planJob } from '../planning.js';
import { takeTurns } from './turns.js';

// Looking is light, but sshd turns away the eleventh login that is under way at once.
const LOOKS_AT_ONCE = 8;

export type TargetEvent = RunEvent | { type: 'ended'; error?: unknown };

export interface FleetObserver {
  signal?: AbortSignal | undefined;
  onEvent?: ((target: string, event: TargetEvent) => void) | undefined;
}

export interface PlannedTarget {
  name: string;
  job: Job;
  machines: string[];
  /** Absent when the target cannot be reached, or the job cannot work there. */
  plan?: Plan;
  error?: unknown;
}

/** Refuses what is wrong whatever the machines are, such as an override of a parameter that does not exist. */
export async function requireLoadable({ targets }: Fleet): Promise<void> {
  for (const { job } of targets) await loadWorkloads(job);
}

/** Plans the job on every target, and finds out which machines they are. Changes nothing. */
export async function planTargets(
  targets: Fleet['targets'],
  { signal = new AbortController().signal }: FleetObserver,
): Promise<PlannedTarget[]> {
  // From here on, every target's requests wait on it.
  setMaxListeners(0, signal);
  const planned = targets.map((target): PlannedTarget => ({ ...target, machines: [] }));
  await takeTurns(
    planned.map((target) => ({ target, machines: [] })),
    LOOKS_AT_ONCE,
    async ({ target }) => {
      try {
        signal.throwIfAborted();
        const plan = await planJob(target.job, { signal });
        Object.assign(target, {
          machines: await identifyMachines(providerOptionsOf(target.job), signal),
          plan,
        });
      } catch (error) {
        target.error = signal.aborted ? signal.reason : error;
      }
    },
  );
  return planned;
}

export function targetsFailed(failed: readonly { name: string }[], count: number, hint?: string): Error {
  const names = failed.map(({ name }) => name).join(', ');
  return new NodebenchError('run', `${failed.length} of ${count} targets failed: ${names}.`, { hint });
}
