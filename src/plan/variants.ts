import { cpusWithout } from '../base/cpuset.js';
import type { Machine } from '../base/machine.js';
import { mergeRecords } from '../base/record.js';
import type { Warning } from '../base/warning.js';
import { hasCpuOption, settingRefusal } from '../job/kubelet-settings.js';
import type { Job } from '../job/load.js';
import type { VariantSpec } from '../job/schema.js';
import type { Capabilities, ExistingNode } from '../experiment/target.js';
import type { NodeConfig, Variant } from '../experiment/experiment.js';
import { askedKubelet } from './kubelets.js';
import { withLostDifferences } from './lost-differences.js';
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
  /** What was left out of the settings that it asked for. */
  warnings?: Warning[];
}

export function planVariants(
  job: Job,
  machine: Machine,
  capabilities: Capabilities,
  largestPodMillicores: number,
): PlannedVariant[] {
  const { systemPodMillicores = 0 } = capabilities;
  const asked = job.spec.variants.map((_, index) => askedKubelet(job, index));
  // One variant's reservation serves those that give none, so that it is not a second difference between them.
  const common =
    asked
      .map(({ kubelet }) => reservationSettings(kubelet.config))
      .find((settings) => Object.keys(settings).length > 0) ??
    defaultReservation(machine, largestPodMillicores + systemPodMillicores);
  const variants = job.spec.variants.map((variant, index): PlannedVariant => {
    const refuse = settingRefusal(job, index);
    const { kubelet, warnings } = asked[index]!;
    const own = kubelet.config;
    const reserving = Object.keys(reservationSettings(own)).length > 0 ? own : mergeRecords(common, own);
    const config = withReservedMemory(reserving, machine, refuse);
    const { cpus, allocatableMillicores } = reservationOf(config, machine, refuse);
    const node = {
      kubelet: capabilities.kubernetes ? { ...kubelet, config } : kubelet,
      runtime: planRuntime(job, index),
    };
    const reservation = { cpus, allocatableMillicores: allocatableMillicores - systemPodMillicores };
    return { ...variantOn(machine, variant, node, reservation), warnings };
  });
  if (!capabilities.kubernetes) return variants;
  refuseUnstartable(job, variants);
  return withLostDifferences(job, variants, asked);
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
