import { existsSync } from 'node:fs';
import { cpusWithout, type CpuSet } from '../base/cpuset.js';
import type { Machine } from '../base/machine.js';
import { mergeRecords } from '../base/record.js';
import { hasCpuOption, kubeletSettingsOf, settingPath } from '../job/kubelet-settings.js';
import { pathFrom, type Job } from '../job/load.js';
import type { VariantSpec } from '../job/schema.js';
import { isWithinSkew, MAX_KUBELET_SKEW, minorOf } from '../job/version-skew.js';
import type { Capabilities } from '../provider/provider.js';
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
}

export function planVariants(
  job: Job,
  machine: Machine,
  capabilities: Capabilities,
  largestPodMillicores: number,
): PlannedVariant[] {
  const asked = job.spec.variants.map((_, index) => kubeletSettingsOf(job, index));
  // One variant's reservation serves those that give none, so that it is not a second difference between them.
  const common =
    asked.map(reservationSettings).find((settings) => Object.keys(settings).length > 0) ??
    (capabilities.configuresKubelet ? defaultReservation(machine, largestPodMillicores) : {});
  const variants = job.spec.variants.map((variant, index): PlannedVariant => {
    const refuse: RefuseSetting = (field, message, hint) =>
      job.file.errorAt(settingPath(job, index, field), message, hint);
    const own = asked[index]!;
    const reserving = Object.keys(reservationSettings(own)).length > 0 ? own : mergeRecords(common, own);
    const kubelet = capabilities.configuresKubelet
      ? withReservedMemory(reserving, machine, refuse)
      : reserving;
    const reservation = reservationOf(kubelet, machine, refuse);
    const pins = kubelet.cpuManagerPolicy === 'static';
    const withheld = pins && hasCpuOption(kubelet, 'strict-cpu-reservation') ? reservation.cpus : [];
    return {
      ...variant,
      kubelet: capabilities.kubernetes ? kubelet : own,
      kubernetes: variant.kubernetes ?? job.spec.kubernetes,
      kubeletBinary: kubeletPath(job, index),
      pins,
      reservation,
      sharedPool: cpusWithout(
        machine.cpus.map(({ id }) => id),
        withheld,
      ),
    };
  });
  if (capabilities.kubernetes && capabilities.configuresKubelet) refuseUnstartable(job, variants, machine);
  return variants;
}

function kubeletPath({ spec, file }: Job, index: number): string | undefined {
  const given = spec.variants[index]?.kubeletBinary;
  if (given === undefined) return undefined;
  const path = pathFrom(file, given);
  if (existsSync(path)) return path;
  throw file.errorAt(
    ['variants', index, 'kubeletBinary'],
    `${path} does not exist.`,
    'Paths are relative to this file.',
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
