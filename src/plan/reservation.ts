import { sum } from 'simple-statistics';
import { cpusWithout, formatCpuList, parseCpuList, type CpuSet } from '../base/cpuset.js';
import { byCore, threadsPerCore, type Machine } from '../base/machine.js';
import { parseMillicores } from '../base/quantity.js';
import { entryOf, type KubeletSettings, type RefuseSetting } from '../job/kubelet-settings.js';

export const MIN_NEIGHBOUR_MILLICORES = 100;
const BUDGETS = ['kubeReserved', 'systemReserved'];

export interface Reservation {
  /** Never given to a pod for its exclusive use. */
  cpus: CpuSet;
  allocatableMillicores: number;
}

/** The part of the settings that reserves CPUs. Empty when they reserve none. */
export function reservationSettings(settings: KubeletSettings): KubeletSettings {
  if (settings.reservedSystemCPUs) return { reservedSystemCPUs: settings.reservedSystemCPUs };
  const budgets = BUDGETS.filter((field) => entryOf(settings, field, 'cpu') !== undefined);
  return Object.fromEntries(budgets.map((field) => [field, { cpu: entryOf(settings, field, 'cpu') }]));
}

/** The first core, or one CPU where the workload needs the rest. */
export function defaultReservation(machine: Machine, largestPodMillicores: number): KubeletSettings {
  const spareMillicores = machine.cpus.length * 1000 - largestPodMillicores;
  const count = Math.max(1, Math.min(threadsPerCore(machine), Math.floor(spareMillicores / 1000)));
  const cpus = byCore(machine)
    .slice(0, count)
    .sort((a, b) => a - b);
  if (spareMillicores - count * 1000 >= MIN_NEIGHBOUR_MILLICORES)
    return { reservedSystemCPUs: formatCpuList(cpus) };
  // A budget is rounded up to the same whole CPUs, yet leaves 900m for a neighbour to request.
  return { kubeReserved: { cpu: `${count * 1000 - 900}m` } };
}

export function reservesNothing(settings: KubeletSettings): boolean {
  return !settings.reservedSystemCPUs && budgetMillicores(settings) === 0;
}

export function reservationOf(
  settings: KubeletSettings,
  machine: Machine,
  refuse: RefuseSetting,
): Reservation {
  const online = machine.cpus.map(({ id }) => id);
  const listed = settings.reservedSystemCPUs;
  if (listed) {
    const cpus = typeof listed === 'string' ? parseCpuList(listed) : undefined;
    if (!cpus)
      throw refuse(
        'reservedSystemCPUs',
        'reservedSystemCPUs is not a list of CPUs.',
        'Write it like "0" or "0-1,8".',
      );
    const absent = cpusWithout(cpus, online);
    if (absent.length > 0) {
      throw refuse(
        'reservedSystemCPUs',
        `the node has no CPU ${formatCpuList(absent)} to reserve.`,
        `Choose among ${formatCpuList(online)}.`,
      );
    }
    return { cpus, allocatableMillicores: (online.length - cpus.length) * 1000 };
  }
  const millicores = budgetMillicores(settings);
  // The harness needs a CPU to stay on even where the kubelet reserves none.
  const cpus = byCore(machine).slice(0, Math.max(1, Math.ceil(millicores / 1000)));
  return { cpus: cpus.sort((a, b) => a - b), allocatableMillicores: online.length * 1000 - millicores };
}

function budgetMillicores(settings: KubeletSettings): number {
  return sum(BUDGETS.map((field) => parseMillicores(entryOf(settings, field, 'cpu') ?? '0') ?? 0));
}
