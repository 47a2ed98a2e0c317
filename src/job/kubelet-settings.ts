import { isRecord, mapValues, mergeRecords } from '../base/record.js';
import { likelyMeant, suggest } from '../base/suggestion.js';
import { KUBELET_FIELDS } from './kubelet-fields.js';
import type { Job } from './load.js';
import type { KeyPath } from './yaml-file.js';

export type KubeletSettings = Record<string, unknown>;

/** The kubelet wants text for every value in these, where people write `true` or `1`. */
const TEXT_MAPS = [
  'cpuManagerPolicyOptions',
  'topologyManagerPolicyOptions',
  'kubeReserved',
  'systemReserved',
  'evictionHard',
  'evictionSoft',
  'qosReserved',
];

const CHOICES: Record<string, string[]> = {
  cpuManagerPolicy: ['none', 'static'],
  memoryManagerPolicy: ['None', 'Static'],
  topologyManagerPolicy: ['none', 'best-effort', 'restricted', 'single-numa-node'],
  topologyManagerScope: ['container', 'pod'],
};

/** A variant's settings over the job's, in the types that the kubelet reads. */
export function kubeletSettingsOf(job: Job, variantIndex: number): KubeletSettings {
  const variant = job.spec.variants[variantIndex]!;
  const settings = mapValues(mergeRecords(job.spec.kubelet, variant.kubelet), asKubeletType);
  // A patched kubelet may know fields and values that only look like slips.
  if (!variant.kubeletBinary) refuseSlips(job, variantIndex, settings);
  return settings;
}

/** Where a variant's setting is written: under the variant, or for the whole job. */
export function settingPath({ spec }: Job, variantIndex: number, field: string): KeyPath {
  const isShared = field in spec.kubelet && !(field in spec.variants[variantIndex]!.kubelet);
  return isShared ? ['kubelet', field] : ['variants', variantIndex, 'kubelet', field];
}

/** The text of `settings[field][key]`, such as a policy option. */
export function entryOf(settings: KubeletSettings, field: string, key: string): string | undefined {
  const map = settings[field];
  return isRecord(map) && typeof map[key] === 'string' ? map[key] : undefined;
}

/** True for each spelling that Go's ParseBool accepts. */
export function hasCpuOption(settings: KubeletSettings, option: string): boolean {
  return /^(1|t|true)$/i.test(entryOf(settings, 'cpuManagerPolicyOptions', option) ?? '');
}

function asKubeletType(value: unknown, field: string): unknown {
  if (field === 'reservedSystemCPUs') return Array.isArray(value) ? value.join(',') : asText(value);
  return TEXT_MAPS.includes(field) && isRecord(value) ? mapValues(value, asText) : value;
}

function asText(value: unknown): unknown {
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
}

function refuseSlips(job: Job, variantIndex: number, settings: KubeletSettings): void {
  for (const [field, value] of Object.entries(settings)) {
    const path = settingPath(job, variantIndex, field);
    const meant = KUBELET_FIELDS.includes(field)
      ? undefined
      : likelyMeant(field.replace(/[-_]/g, ''), KUBELET_FIELDS);
    if (meant) throw job.file.errorAt(path, `the kubelet has no setting ${field}.`, `Did you mean ${meant}?`);
    const choices = CHOICES[field];
    if (typeof value === 'string' && choices && !choices.includes(value) && likelyMeant(value, choices)) {
      throw job.file.errorAt(path, `${field} cannot be ${JSON.stringify(value)}.`, suggest(value, choices));
    }
  }
}
