import type { V1Container } from '@kubernetes/client-node';
import { sum } from 'simple-statistics';
import { groupBy } from '../base/group-by.js';
import { countDistinct } from '../base/machine.js';
import { formatCpus, formatMebibytes } from '../base/quantity.js';
import { programContainerOf, type CaseDraft } from '../experiment/experiment.js';
import { whyShared } from '../experiment/pinning.js';
import { podRequestOf } from '../experiment/pod-resources.js';
import { hasCpuOption } from '../job/kubelet-settings.js';
import type { Job } from '../job/load.js';
import { withheldMemoryBytes } from './memory-reservation.js';
import type { PlannedVariant } from './variants.js';

const OR_EXPECT_IT = 'or add `expect: rejected` to record the rejection.';

interface Misfit {
  /** The key of the workload's entry to point at. */
  key: string;
  message: string;
  hint: string;
}

/** Refuses pods that cannot fit, and a workload that the static policy would silently never pin. */
export function refuseMisfit(
  { spec, file }: Job,
  index: number,
  planned: CaseDraft,
  variants: readonly PlannedVariant[],
): void {
  const misfits = variants.map(
    (variant) =>
      cpuMisfit(planned, variant) ?? memoryMisfit(planned, variant) ?? pinningMisfit(planned, variant),
  );
  const misfit =
    misfits.find(Boolean) ?? (spec.workloads[index]!.expect ? undefined : neverPinned(planned, variants));
  if (misfit)
    throw file.errorAt(
      ['workloads', index, misfit.key],
      `${planned.workload} ${misfit.message}`,
      misfit.hint,
    );
}

function cpuMisfit(
  { plans, scenario }: CaseDraft,
  { name, allocatableMillicores, node, machine }: PlannedVariant,
): Misfit | undefined {
  const { addons: addonSet } = node;
  const [pod, ...others] = plans[name]!.pods.map(({ role, spec }) => ({
    role,
    millicores: podRequestOf(spec, 'cpu'),
  }));
  if (pod!.millicores + sum(others.map(({ millicores }) => millicores)) <= allocatableMillicores)
    return undefined;
  const alone = pod!.millicores > allocatableMillicores;
  const beside = (alone ? [] : others)
    .map(
      ({ role, millicores }) =>
        ` and its ${role === 'load' ? '' : `${scenario} `}${role} ${formatCpus(millicores)}`,
    )
    .join('');
  const afterAddons = addonSet?.millicores ? `, after its add-ons' ${formatCpus(addonSet.millicores)}` : '';
  return {
    key: 'cpus',
    message: `cannot fit: it asks for ${formatCpus(pod!.millicores)} CPU${pod!.millicores === 1000 ? '' : 's'}${beside}, and of the node's ${machine.cpus.length}, variant ${name} leaves ${formatCpus(Math.max(0, allocatableMillicores))} for pods${afterAddons}.`,
    hint: alone
      ? 'Lower `cpus`, or use a larger node.'
      : 'Lower `cpus`, or reserve less: `kubeReserved: { cpu: 100m }` keeps one CPU from exclusive use and leaves 900m of it to request.',
  };
}

function memoryMisfit({ plans }: CaseDraft, { name, node, machine }: PlannedVariant): Misfit | undefined {
  const {
    addons: addonSet,
    kubelet: { config: kubelet },
  } = node;
  const { pods } = plans[name]!;
  const needed = sum(pods.map(({ spec }) => podRequestOf(spec, 'memory')));
  const allocatable =
    machine.memoryBytes - (withheldMemoryBytes(kubelet) ?? 0) - (addonSet?.memoryBytes ?? 0);
  if (needed <= allocatable) return undefined;
  return {
    key: 'memory',
    message: `cannot fit: ${pods[1] ? `with its ${pods[1].role} ` : ''}it needs ${formatMebibytes(needed)} of memory, and the node has ${formatMebibytes(allocatable)} for pods${addonSet?.memoryBytes ? ' beside its add-ons' : ''}.`,
    hint: 'Choose a smaller problem or less `memory`, or use a larger node.',
  };
}

function neverPinned({ plans }: CaseDraft, variants: readonly PlannedVariant[]): Misfit | undefined {
  const reasons = variants
    .filter(({ pins }) => pins)
    .map(({ name }) => {
      const pod = plans[name]!.pods[0]!;
      const reason = whyShared(pod.spec, programContainerOf(pod)!);
      return reason && `cannot be pinned under variant ${name}: ${reason}.`;
    });
  if (!reasons[0] || !reasons.every(Boolean)) return undefined;
  const fix = reasons[0].includes('whole CPUs')
    ? 'Ask for whole CPUs'
    : 'Give each container limits equal to its requests';
  return {
    key: 'cpus',
    message: reasons[0],
    hint: `${fix}, or add \`expect: shared\` if it is meant as an unpinned control.`,
  };
}

function pinningMisfit(
  { plans }: CaseDraft,
  { name, node, reservedCpus, sharedPool, machine }: PlannedVariant,
): Misfit | undefined {
  const kubelet = node.kubelet.config;
  const { pods } = plans[name]!;
  const counts = pods.flatMap(({ probed }) =>
    Object.values(probed).map(({ exclusiveCpus }) => exclusiveCpus),
  );
  // A container reuses the CPUs of the init containers before it, as its pod's request does.
  const cpus = sum(
    pods.map(({ spec, probed }) => {
      const own = (container: V1Container): V1Container => ({
        name: container.name,
        restartPolicy: container.restartPolicy,
        resources: { requests: { cpu: `${probed[container.name]!.exclusiveCpus}` } },
      });
      return (
        podRequestOf(
          { containers: spec.containers.map(own), initContainers: spec.initContainers?.map(own) ?? [] },
          'cpu',
        ) / 1000
      );
    }),
  );
  if (cpus === 0) return undefined;
  const free = machine.cpus.filter(({ id }) => !reservedCpus.includes(id));
  const misfit = (cause: string, hint: string): Misfit => ({
    key: 'cpus',
    message: `cannot be pinned under variant ${name}: ${cause}.`,
    hint,
  });
  if (cpus >= sharedPool.length || cpus > free.length) {
    const needed = cpus + reservedCpus.length + (hasCpuOption(kubelet, 'strict-cpu-reservation') ? 1 : 0);
    return misfit(
      `with the reserved and the shared CPUs it needs at least ${needed} CPUs, and the node has ${machine.cpus.length}`,
      `${cpus > 1 ? 'Lower `cpus`, drop' : 'Drop'} that variant, or use a larger node.`,
    );
  }
  // Rounded down, as the kubelet does on a processor with two kinds of core.
  const threads = Math.floor(machine.cpus.length / countDistinct(machine.cpus, 'core'));
  if (hasCpuOption(kubelet, 'full-pcpus-only')) {
    const spoilt = machine.cpus.filter(({ id }) => reservedCpus.includes(id)).map(({ core }) => core);
    const onFreeCores = free.filter(({ core }) => !spoilt.includes(core)).length;
    const rule = `full-pcpus-only gives out whole cores of ${threads} threads`;
    const odd = counts.find((count) => count % threads !== 0);
    if (odd) {
      const below = odd - (odd % threads);
      const choices = [below, below + threads].filter((count) => count > 0).join(' or ');
      return misfit(`${rule}, and it asks for ${odd}`, `Use ${choices}, ${OR_EXPECT_IT}`);
    }
    if (cpus > onFreeCores) {
      const cause = `${rule}, and the cores with no reserved thread have ${onFreeCores} CPUs`;
      return misfit(cause, `Reserve whole cores, lower \`cpus\`, ${OR_EXPECT_IT}`);
    }
  }
  const numaNodes = [...groupBy(free, ({ numaNode }) => numaNode).values()];
  const largestNumaNode = Math.max(...numaNodes.map(({ length }) => length));
  const together = Math.max(...counts);
  if (kubelet.topologyManagerPolicy === 'single-numa-node' && together > largestNumaNode) {
    return misfit(
      `single-numa-node needs its ${together} CPUs on one NUMA node, and the largest has ${largestNumaNode} free`,
      `Lower \`cpus\`, ${OR_EXPECT_IT}`,
    );
  }
  return undefined;
}
