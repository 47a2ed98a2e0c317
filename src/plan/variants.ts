import { existsSync } from 'node:fs';
import { cpusWithout, type CpuSet } from '../base/cpuset.js';
import type { Machine } from '../base/machine.js';
import { mergeRecords } from '../base/record.js';
import {
  hasCpuOption,
  kubeletSettingsOf,
  settingPath,
  type KubeletSettings,
} from '../job/kubelet-settings.js';
import { pathFrom, type Job } from '../job/load.js';
import type { VariantSpec } from '../job/schema.js';
import { isWithinSkew, MAX_KUBELET_SKEW, minorOf } from '../job/version-skew.js';
import type { Capabilities, ExistingNode } from '../provider/provider.js';
import type { VariantSetup } from '../provider/testbed.js';
import { withReservedMemory } from './memory-reservation.js';
import {
  defaultReservation,
  reservationOf,
  reservationSettings,
  type RefuseSetting,
  type Reservation,
} from './reservation.js';

const FIRST_MINOR_REFUSING_CGROUP_V1 = 35;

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
    const refuse: RefuseSetting = (field, message, hint) =>
      job.file.errorAt(settingPath(job, index, field), message, hint);
    const own = asked[index]!;
    const reserving = Object.keys(reservationSettings(own)).length > 0 ? own : mergeRecords(common, own);
    const kubelet = withReservedMemory(reserving, machine, refuse);
    const reservation = reservationOf(kubelet, machine, refuse);
    return {
      ...variant,
      kubelet: capabilities.kubernetes ? kubelet : own,
      kubernetes: variant.kubernetes ?? job.spec.kubernetes,
      kubeletBinary: kubeletPath(job, index),
      ...placementRules(kubelet, machine, {
        ...reservation,
        allocatableMillicores: reservation.allocatableMillicores - systemPodMillicores,
      }),
    };
  });
  if (capabilities.kubernetes) refuseUnstartable(job, variants, machine);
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

function kubeletPath({ spec, file }: Job, index: number): string | undefined {
  const given = spec.variants[index]?.kubeletBinary;
  if (given === undefined) return undefined;
  const path = pathFrom(file, given);
  if (existsSync(path)) return path;
  throw file.errorAt(
    ['variants', index, 'kubeletBinary'],
    `${path} does not exist.`,
    'Paths in a job are relative to its file.',
  );
}

function refuseUnstartable(
  { file }: Job,
  variants: readonly PlannedVariant[],
  { cgroupVersion }: Machine,
): void {
  const releases = variants.filter(({ kubeletBinary }) => !kubeletBinary);
  const [newest = ''] = releases.map(({ kubernetes }) => kubernetes).sort((a, b) => minorOf(b) - minorOf(a));
  for (const variant of releases) {
    const { kubernetes, kubelet } = variant;
    const path = ['variants', variants.indexOf(variant), 'kubernetes'];
    if (!isWithinSkew(kubernetes, newest)) {
      throw file.errorAt(
        path,
        `kubelet ${kubernetes} is more than ${MAX_KUBELET_SKEW} minor versions older than the run's API server, ${newest}.`,
        'Compare closer releases, in separate runs if need be.',
      );
    }
    if (
      cgroupVersion === 1 &&
      minorOf(kubernetes) >= FIRST_MINOR_REFUSING_CGROUP_V1 &&
      kubelet.failCgroupV1 !== false
    ) {
      throw file.errorAt(
        path,
        `kubelet ${kubernetes} refuses to start on this node's cgroup v1.`,
        'Use a cgroup v2 machine, or opt in with `kubelet: { failCgroupV1: false }`.',
      );
    }
  }
}
