import { groupBy } from '../base/group-by.js';
import { countDistinct } from '../base/machine.js';
import { formatCpus, formatMebibytes } from '../base/quantity.js';
import { hasCpuOption } from '../job/kubelet-settings.js';
import type { Job } from '../job/load.js';
import { mustBePinned, type Cell } from './cases.js';
import { withheldMemoryBytes } from './memory-reservation.js';
import type { PlannedVariant } from './variants.js';

const OR_EXPECT_IT = 'or add `expect: rejected` to record the rejection.';

interface Misfit {
  /** The key of the workload's entry to point at. */
  key: string;
  message: string;
  hint: string;
}

/** Refuses a pod that cannot fit, or that would silently not be pinned. */
export function refuseMisfit({ spec, file }: Job, cell: Cell, variant: PlannedVariant): void {
  const { expect } = spec.workloads[cell.index]!;
  if (cell.pod.workload.source.kind === 'pod-starts' || expect === 'rejected') return;
  const placementMisfit = mustBePinned(cell.pod, variant) ? pinningMisfit : expect ? undefined : unpinnable;
  const misfit = cpuMisfit(cell, variant) ?? memoryMisfit(cell, variant) ?? placementMisfit?.(cell, variant);
  if (misfit)
    throw file.errorAt(
      ['workloads', cell.index, misfit.key],
      `${cell.pod.workload.name} ${misfit.message}`,
      misfit.hint,
    );
}

function cpuMisfit(
  { pod, neighbour, scenario }: Cell,
  { name, reservation, addonSet, machine }: PlannedVariant,
): Misfit | undefined {
  const { allocatableMillicores } = reservation;
  if (pod.millicores + (neighbour?.millicores ?? 0) <= allocatableMillicores) return undefined;
  const alone = pod.millicores > allocatableMillicores;
  const beside =
    alone || !neighbour ? '' : ` and its ${scenario} neighbour ${formatCpus(neighbour.millicores)}`;
  const afterAddons = addonSet?.millicores ? `, after its add-ons' ${formatCpus(addonSet.millicores)}` : '';
  return {
    key: 'cpus',
    message: `cannot fit: it asks for ${formatCpus(pod.millicores)} CPU${pod.millicores === 1000 ? '' : 's'}${beside}, and of the node's ${machine.cpus.length}, variant ${name} leaves ${formatCpus(Math.max(0, allocatableMillicores))} for pods${afterAddons}.`,
    hint: alone
      ? 'Lower `cpus`, or use a larger node.'
      : 'Lower `cpus`, or reserve less: `kubeReserved: { cpu: 100m }` keeps one CPU from exclusive use and leaves 900m of it to request.',
  };
}

function memoryMisfit(
  { pod, neighbour }: Cell,
  { kubelet, addonSet, machine }: PlannedVariant,
): Misfit | undefined {
  const needed = pod.memoryBytes + (neighbour?.memoryBytes ?? 0);
  const allocatable =
    machine.memoryBytes - (withheldMemoryBytes(kubelet) ?? 0) - (addonSet?.memoryBytes ?? 0);
  if (needed <= allocatable) return undefined;
  return {
    key: 'memory',
    message: `cannot fit: ${neighbour ? 'with its neighbour ' : ''}it needs ${formatMebibytes(needed)} of memory, and the node has ${formatMebibytes(allocatable)} for pods${addonSet?.memoryBytes ? ' beside its add-ons' : ''}.`,
    hint: 'Choose a smaller problem or less `memory`, or use a larger node.',
  };
}

function unpinnable({ pod }: Cell, { name, pins }: PlannedVariant): Misfit | undefined {
  if (!pins) return undefined;
  return {
    key: 'cpus',
    message: `cannot be pinned under variant ${name}: the static policy pins only whole CPUs, and it asks for ${formatCpus(pod.millicores)}.`,
    hint: 'Ask for whole CPUs, or add `expect: shared` if it is meant as an unpinned control.',
  };
}

function pinningMisfit(
  { pod }: Cell,
  { name, kubelet, reservation, sharedPool, machine }: PlannedVariant,
): Misfit | undefined {
  const cpus = pod.millicores / 1000;
  const free = machine.cpus.filter(({ id }) => !reservation.cpus.includes(id));
  const misfit = (cause: string, hint: string): Misfit => ({
    key: 'cpus',
    message: `cannot be pinned under variant ${name}: ${cause}.`,
    hint,
  });
  if (cpus >= sharedPool.length || cpus > free.length) {
    const needed = cpus + reservation.cpus.length + (hasCpuOption(kubelet, 'strict-cpu-reservation') ? 1 : 0);
    return misfit(
      `with the reserved and the shared CPUs it needs at least ${needed} CPUs, and the node has ${machine.cpus.length}`,
      `${cpus > 1 ? 'Lower `cpus`, drop' : 'Drop'} that variant, or use a larger node.`,
    );
  }
  // Rounded down, as the kubelet does on a processor with two kinds of core.
  const threads = Math.floor(machine.cpus.length / countDistinct(machine.cpus, 'core'));
  if (hasCpuOption(kubelet, 'full-pcpus-only')) {
    const spoilt = machine.cpus.filter(({ id }) => reservation.cpus.includes(id)).map(({ core }) => core);
    const onFreeCores = free.filter(({ core }) => !spoilt.includes(core)).length;
    const rule = `full-pcpus-only gives out whole cores of ${threads} threads`;
    if (cpus % threads !== 0) {
      const below = cpus - (cpus % threads);
      const choices = [below, below + threads].filter((count) => count > 0).join(' or ');
      return misfit(`${rule}, and it asks for ${cpus}`, `Use ${choices}, ${OR_EXPECT_IT}`);
    }
    if (cpus > onFreeCores) {
      const cause = `${rule}, and the cores with no reserved thread have ${onFreeCores} CPUs`;
      return misfit(cause, `Reserve whole cores, lower \`cpus\`, ${OR_EXPECT_IT}`);
    }
  }
  const numaNodes = [...groupBy(free, ({ numaNode }) => numaNode).values()];
  const largestNumaNode = Math.max(...numaNodes.map(({ length }) => length));
  if (kubelet.topologyManagerPolicy === 'single-numa-node' && cpus > largestNumaNode) {
    return misfit(
      `single-numa-node needs its ${cpus} CPUs on one NUMA node, and the largest has ${largestNumaNode} free`,
      `Lower \`cpus\`, ${OR_EXPECT_IT}`,
    );
  }
  return undefined;
}
