import { parseCpuList } from '../base/cpuset.js';
import { byCore, threadsPerCore, type Machine } from '../base/machine.js';
import type { Host } from '../host/host.js';
import { inspectMachine } from '../host/inspect.js';
import { readCgroups } from './cgroup-script.js';

// One for the daemons and one for a pod.
const FEWEST_CPUS = 2;

/** The part of a host that an embedded node can have. It is less than all in a container with limits. */
export async function inspectNodeHost(host: Pick<Host, 'run' | 'name'>): Promise<Machine> {
  const machine = await inspectMachine(host);
  return withinLimits(machine, await readCgroups(host, 'show_outside_limits'));
}

/** A node with no more CPUs than its quota is never throttled as a whole, which would stall pinned pods too. */
export function withinLimits(machine: Machine, limits: string): Machine {
  const cpuset = narrowCpusetIn(limits);
  const quotas = Array.from(
    limits.matchAll(/^quota (\d+) (\d+)$/gm),
    (match) => Number(match[1]) / Number(match[2]),
  );
  const quotaCpus = Math.min(...quotas);
  const allowed = byCore(machine).filter((id) => !cpuset || parseCpuList(cpuset)!.includes(id));
  const [isConfined, isRationed] = [allowed.length < machine.cpus.length, quotaCpus < allowed.length];
  if (!isConfined && !isRationed) return machine;
  const threads = threadsPerCore(machine);
  const kept = allowed.slice(0, Math.max(FEWEST_CPUS, Math.floor(quotaCpus / threads) * threads));
  return {
    ...machine,
    cpus: machine.cpus.filter(({ id }) => kept.includes(id)),
    outsideLimits: {
      hostCpus: machine.cpus.length,
      ...(isConfined && { cpuset }),
      ...(isRationed && { quotaCpus }),
    },
  };
}

/** Every process is in some cpuset. One that holds all the kernel's CPUs is no limit. */
function narrowCpusetIn(limits: string): string | undefined {
  const cpuset = /^cpuset (\S+)$/m.exec(limits)?.[1];
  const running = Number(/^running (\d+)$/m.exec(limits)?.[1]);
  return cpuset && parseCpuList(cpuset)!.length !== running ? cpuset : undefined;
}
