import { cpusWithout } from '../base/cpuset.js';
import type { Machine } from '../base/machine.js';
import { mergeRecords } from '../base/record.js';
import { hasCpuOption, kubeletSettingsOf, settingRefusal } from '../job/kubelet-settings.js';
import type { Job } from '../job/load.js';
import type { VariantSpec } from '../job/schema.js';
import type { Capabilities, ExistingNode } from '../experiment/target.js';
import type { NodeConfig, Variant } from '../experiment/experiment.js';
import { existingPath } from '../workload/source.js';
import { withReservedMemory } from './memory-reservation.js';
import { defaultReservation, reservationOf, reservationSettings, type Reservation } from './reservation.js';
import { planRuntime } from './runtime.js';
import { refuseUnstartable } from './unstartable.js';

/** A variant, with what planning its pods needs. */
export interface PlannedVariant extends Variant {
  /** As the job has it. */
  spec: VariantSpec;
  /** Whether Guaranteed pods with whole CPUs must get them to themselves. */
  pins: boolean;
  /** What trial pods may request. */
  allocatableMillicores: number;
  /** The node that it chose, in an existing cluster. */
  existing?: ExistingNode;
}

export function planVariants(
  job: Job,
  machine: Machine,
  capabilities: Capabilities,
  largestPodMillicores: number,
): PlannedVariant[] {
  const { systemPodMillicores = 0 } = capabilities;
  const asked = job.spec.variants.map((_, index) => kubeletSettingsOf(job, index));
  // One variant's reservation serves those that give none, so that it is not a second difference between them.
  const common =
    asked.map(reservationSettings).find((settings) => Object.keys(settings).length > 0) ??
    defaultReservation(machine, largestPodMillicores + systemPodMillicores);
  const variants = job.spec.variants.map((variant, index): PlannedVariant => {
    const refuse = settingRefusal(job, index);
    const own = asked[index]!;
    const reserving = Object.keys(reservationSettings(own)).length > 0 ? own : mergeRecords(common, own);
    const kubelet = withReservedMemory(reserving, machine, refuse);
    const reservation = reservationOf(kubelet, machine, refuse);
    const version = variant.kubernetes ?? job.spec.kubernetes;
    const binary =
      variant.kubeletBinary &&
      existingPath(job.file, ['variants', index, 'kubeletBinary'], variant.kubeletBinary, 'file');
    const config = capabilities.kubernetes ? kubelet : own;
    return variantOn(
      machine,
      variant,
      { kubelet: { version, binary, config, args: [], env: {} }, runtime: planRuntime(job, index) },
      {
        ...reservation,
        allocatableMillicores: reservation.allocatableMillicores - systemPodMillicores,
      },
    );
  });
  if (capabilities.kubernetes) refuseUnstartable(job, variants);
  return variants;
}

/** Works out where this node's kubelet must put pods, when it is otherwise empty. */
export function variantOn(
  machine: Machine,
  spec: VariantSpec,
  node: NodeConfig,
  { cpus: reservedCpus, allocatableMillicores }: Reservation,
): PlannedVariant {
  const { config } = node.kubelet;
  const pins = config.cpuManagerPolicy === 'static';
  const withheld = pins && hasCpuOption(config, 'strict-cpu-reservation') ? reservedCpus : [];
  const sharedPool = cpusWithout(
    machine.cpus.map(({ id }) => id),
    withheld,
  );
  return { name: spec.name, spec, node, machine, pins, sharedPool, reservedCpus, allocatableMillicores };
}
