import { parseCpuList } from '../base/cpuset.js';
import type { Run, Trial } from '../result/format.js';

// These times come in clock ticks, so a short trial needs a floor.
const LEAST_SECONDS = 0.1;
const FOREIGN_CPUS = 0.5;
const OUTSIDE = { cpus: 0.25, share: 0.05 };
const STOLEN_SHARE = 0.1;

/** A fixed rule, which never looks at the result. Such a trial is marked, and still counts. */
export function wasDisturbed(
  { status, containers, neighbour, placement, metrics }: Trial,
  run: Run,
): boolean {
  if (status !== 'ok') return false;
  const { foreign_cpu_s = 0, outside_cpu_s = 0, steal_s = 0, wall_s = Infinity } = metrics;
  const exceeds = (seconds: number, cpus: number): boolean =>
    seconds > Math.max(LEAST_SECONDS, cpus * wall_s);
  // On shared CPUs the trial's own other containers count as foreign.
  const hasOwnCpus = placement?.exclusive || !(neighbour ?? containers);
  return (
    (hasOwnCpus && exceeds(foreign_cpu_s, FOREIGN_CPUS)) ||
    exceeds(
      outside_cpu_s,
      Math.max(OUTSIDE.cpus, OUTSIDE.share * (run.fingerprint.machine?.cpus.length ?? 0)),
    ) ||
    exceeds(steal_s, STOLEN_SHARE * (parseCpuList(placement?.cpus ?? '')?.length || 1))
  );
}
