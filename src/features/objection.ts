import type { Machine } from '../base/machine.js';
import type { KubeletSettings } from '../job/kubelet-settings.js';

/** A variant's node, as far as it is known before it starts. */
export interface NodeSketch {
  config: KubeletSettings;
  /** The kubelet's release. Absent for the user's own build, which has the last word itself. */
  release?: string | undefined;
  machine: Machine;
}

/** Why a setting would not do what it says. */
export interface Objection {
  /** Its path, such as `featureGates.MemoryQoS`. */
  setting: string;
  reason: string;
  hint: string;
}

/** `MemoryQoS` for `featureGates.MemoryQoS`. Gates and policy options go by their own names. */
export function nameOf(setting: string): string {
  return setting.replace(/^(featureGates|\w+PolicyOptions)\./, '');
}
