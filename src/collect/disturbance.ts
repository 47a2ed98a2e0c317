import { sum } from 'simple-statistics';
import type { Machine } from '../base/machine.js';
import type { NodeUsage } from '../cluster/cgroup-figures.js';

const TICK_MS = 250;
const PAUSE_MS = 2000;

/** What processes outside the node used of the machine's CPUs. NaN where that cannot be seen. */
export function outsideCpuSeconds(before: NodeUsage, after: NodeUsage, { cpus }: Machine): number {
  const outside = ({ busySeconds, nodeCpuSeconds = NaN }: NodeUsage): number =>
    sum(cpus.map(({ id }) => busySeconds?.get(id) ?? NaN)) - nodeCpuSeconds;
  return outside(after) - outside(before);
}

/** Whether this process was stopped during the work, or stood still as under a frozen cgroup. */
export async function noticingPauses(work: () => Promise<void>): Promise<boolean> {
  let wasPaused = false;
  // Unlike the monotonic clock, this one goes on while the machine is suspended.
  let lastMs = Date.now();
  const tick = (): void => {
    wasPaused ||= Date.now() - lastMs > PAUSE_MS;
    lastMs = Date.now();
  };
  const onContinue = (): void => void (wasPaused = true);
  const timer = setInterval(tick, TICK_MS);
  process.on('SIGCONT', onContinue);
  try {
    await work();
    tick();
    return wasPaused;
  } finally {
    clearInterval(timer);
    process.off('SIGCONT', onContinue);
  }
}
