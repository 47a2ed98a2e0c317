import { isRecord, mapValues, mergeRecords } from '../base/record.js';
import { likelyMeant, suggest } from '../base/suggestion.js';
import {
  CPU_OPTIONS,
  FIELD_CHOICES,
  KUBELET_FIELDS,
  NESTED_FIELDS,
  TOPOLOGY_OPTIONS,
} from './kubelet-fields.js';
import { withoutPaths } from './kubelet-paths.js';
import { kubeletSourcesOf, sourceOf, type KubeletSources, type SettingsSource } from './kubelet-sources.js';
import { asKubeletType, truthOf } from './kubelet-types.js';
import { withoutDefaultedZeros } from './kubelet-zeros.js';
import type { Job } from './load.js';
import type { KeyPath } from './yaml-file.js';

export type KubeletSettings = Record<string, unknown>;

/** Refuses one of a variant's kubelet settings, naming its file and line. */
export type RefuseSetting = (path: string, message: string, hint?: string) => Error;

const OPTION_FIELDS = {
  cpuManagerPolicyOptions: CPU_OPTIONS,
  topologyManagerPolicyOptions: TOPOLOGY_OPTIONS,
};

/** What a variant's files, `kubelet` and flags add up to, in the types that the kubelet reads. */
export function kubeletSettingsOf(
  job: Job,
  variantIndex: number,
  { sources }: KubeletSources = kubeletSourcesOf(job, variantIndex),
): KubeletSettings {
  const refuse = settingRefusal(job, variantIndex);
  const merge = (base: KubeletSettings, over: readonly SettingsSource[]): KubeletSettings =>
    mapValues(
      over.reduce(
        (merged, { settings, overrides }) =>
          mergeRecords(overrides ? withoutPaths(merged, [overrides]) : merged, settings),
        base,
      ),
      (value, field) =>
        asKubeletType(field, value, (name, given, expected) =>
          refuse(name, `${name} must be ${expected}, and is ${JSON.stringify(given).slice(0, 80)}.`),
        ),
    );
  // The kubelet fills in its defaults before it reads flags, so a flag's zero is a zero.
  const flags = sources.filter(({ overrides }) => overrides);
  const written = sources.filter(({ overrides }) => !overrides);
  const settings = merge(withoutDefaultedZeros(merge({}, written)), flags);
  // A patched kubelet may know fields and values that only look like typos.
  if (!job.spec.variants[variantIndex]!.kubeletBinary) refuseTypos(settings, refuse);
  return settings;
}

/** Where a variant's setting is written: under the variant, or for the whole job. */
export function settingPath({ spec }: Job, variantIndex: number, field: string): KeyPath {
  const isShared = field in spec.kubelet && !(field in spec.variants[variantIndex]!.kubelet);
  return isShared ? ['kubelet', field] : ['variants', variantIndex, 'kubelet', field];
}

export function settingRefusal(job: Job, variantIndex: number): RefuseSetting {
  return (path, message, hint) => {
    const { sources } = kubeletSourcesOf(job, variantIndex);
    const field = path.split('.')[0]!;
    const source = sourceOf(sources, path) ?? sourceOf(sources, field);
    return (
      source?.refuse(path, message, hint) ??
      job.file.errorAt(settingPath(job, variantIndex, field), message, hint)
    );
  };
}

/** The text of `settings[field][key]`, such as a policy option. */
export function entryOf(settings: KubeletSettings, field: string, key: string): string | undefined {
  const map = settings[field];
  return isRecord(map) && typeof map[key] === 'string' ? map[key] : undefined;
}

export function keysOf(settings: KubeletSettings, field: string): string[] {
  const map = settings[field];
  return isRecord(map) ? Object.keys(map) : [];
}

export function hasCpuOption(settings: KubeletSettings, option: string): boolean {
  return truthOf(entryOf(settings, 'cpuManagerPolicyOptions', option)) === true;
}

function refuseTypos(settings: KubeletSettings, refuse: RefuseSetting): void {
  for (const [field, value] of Object.entries(settings)) {
    const meant = KUBELET_FIELDS.includes(field)
      ? undefined
      : likelyMeant(field.replace(/[-_]/g, ''), KUBELET_FIELDS);
    if (meant) throw refuse(field, `the kubelet has no setting ${field}.`, `Did you mean ${meant}?`);
    const choices = FIELD_CHOICES.get(field);
    if (typeof value === 'string' && choices && isTypo(value, choices))
      throw refuse(field, `${field} cannot be ${JSON.stringify(value)}.`, suggest(value, choices));
  }
  for (const [field, known] of Object.entries({ ...OPTION_FIELDS, ...NESTED_FIELDS })) {
    const typo = keysOf(settings, field).find((option) => isTypo(option, known));
    if (typo) throw refuse(field, `${field} has no option ${typo}.`, suggest(typo, known));
  }
}

function isTypo(word: string, known: readonly string[]): boolean {
  return !known.includes(word) && likelyMeant(word, known) !== undefined;
}
