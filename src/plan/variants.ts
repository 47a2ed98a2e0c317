import { cpusWithout, type CpuSet } from '../base/cpuset.js';
import type { Machine } from '../base/machine.js';
import { mergeRecords } from '../base/record.js';
import {
  hasCpuOption,
  kubeletSettingsOf,
  settingRefusal,
  type KubeletSettings,
} from '../job/kubelet-settings.js';
import type { Job } from '../job/load.js';
import type { VariantSpec } from '../job/schema.js';
import type { Capabilities, ExistingNode } from '../provider/provider.js';
import type { VariantSetup } from '../testbed/testbed.js';
import { existingPath } from '../workload/source.js';
import { withReservedMemory } from './memory-reservation.js';
import { defaultReservation, reservationOf, reservationSettings, type Reservation } from './reservation.js';
import { refuseUnstartable } from './unstartable.js';

export interface PlannedVariant extends VariantSetup, Pick<VariantSpec, 'threads' | 'env'> {
  /** Whether Guaranteed pods with whole CPUs must get them to themselves. */
  pins: boolean;
  reservation: Reservation;
  /** Where pods run while no CPU is exclusive. */
  sharedPool: CpuSet;
  machine: Machine;
  /** The node that it chose, in an existing cluster. */
  node?: ExistingNode;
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
    return {
      ...variant,
      kubelet: capabilities.kubernetes ? kubelet : own,
      kubernetes: variant.kubernetes ?? job.spec.kubernetes,
      kubeletBinary:
        variant.kubeletBinary &&
        existingPath(job.file, ['variants', index, 'kubeletBinary'], variant.kubeletBinary, 'file'),
      ...placementRules(kubelet, machine, {
        ...reservation,
        allocatableMillicores: reservation.allocatableMillicores - systemPodMillicores,
      }),
    };
  });
  if (capabilities.kubernetes) refuseUnstartable(job, variants);
  return variants;
}

/** Where a kubelet with these settings must put pods on an otherwise empty node. */
export function placementRules(
  kubelet: KubeletSettings,
  machine: Machine,
  reservation: Reservation,
): Pick<PlannedVariant, 'pins' | 'reservation' | 'sharedPool' | 'machine'> {
  const pins = kubelet.cpuManagerPolicy === 'static';
  const withheld = pins && hasCpuOption(kubelet, 'strict-cpu-reservation') ? reservation.cpus : [];
  const online = machine.cpus.map(({ id }) => id);
  return { pins, reservation, sharedPool: cpusWithout(online, withheld), machine };
}
