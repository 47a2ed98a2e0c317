import { parseCpuList } from '../base/cpuset.js';
import { countDistinct, type Machine } from '../base/machine.js';
import type { Placement } from '../result/format.js';
import { plural } from './wording.js';

const LEVELS = [
  ['core', 'core'],
  ['l3', 'L3 cache'],
  ['numaNode', 'NUMA node'],
] as const;

/**
 * Such as `4 exclusive CPUs on 2 cores, 1 NUMA node`. It leaves out which CPUs they are, so two placements
 * with the same description are equally good.
 */
export function describeShape({ cpus, exclusive }: Placement, machine: Machine | undefined): string {
  const ids = new Set(parseCpuList(cpus));
  const count = plural(ids.size, exclusive ? 'exclusive CPU' : 'shared CPU');
  if (!exclusive || !machine || ids.size < 2) return count;
  const used = machine.cpus.filter(({ id }) => ids.has(id));
  const spans = LEVELS.filter(([level]) => {
    const onMachine = countDistinct(machine.cpus, level);
    return onMachine > 1 && onMachine < machine.cpus.length;
  }).map(([level, noun]) => plural(countDistinct(used, level), noun));
  return spans.length > 0 ? `${count} on ${spans.join(', ')}` : count;
}

/** Undefined when the quota could not be read. */
export function describeQuota(quotaCpus: Placement['quotaCpus']): string | undefined {
  if (quotaCpus === undefined) return undefined;
  return quotaCpus === null ? 'unlimited' : plural(Number(quotaCpus.toFixed(3)), 'CPU');
}

export function describeCpus({ cpus, exclusive }: Placement): string {
  return `${cpus} ${exclusive ? 'exclusive' : 'shared'}`;
}
