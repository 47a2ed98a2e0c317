import type { Component, Run, WorkloadInfo } from '../result/format.js';
import { distinct } from './grouping.js';

/** A kubelet setting whose value differs. Values are as shown; `unset` stands for an absent one. */
export interface SettingDifference {
  /** Dotted, such as `featureGates.MemoryQoS`. */
  key: string;
  before: string;
  after: string;
  /** False when the jobs did not ask for the difference, as with a default that a release changed. */
  asked: boolean;
}

interface VariantOfRun {
  run: Run;
  variant: string;
}

const UNSET = 'unset';
const LOCATION = /^(unix:\/\/)?\//;

/** Compares effective configurations when both were recorded, and otherwise what the jobs asked for. */
export function settingDifferences(baseline: VariantOfRun, candidate: VariantOfRun): SettingDifference[] {
  const sides = [baseline, candidate];
  const asked = sides.map(({ run, variant }) =>
    flatten(run.variants.find(({ name }) => name === variant)?.kubelet),
  );
  const effective = sides.map(({ run, variant }) => run.fingerprint.variants?.[variant]?.kubeletConfig);
  const [first, second] = effective.every(Boolean) ? effective.map((config) => flatten(config)) : asked;
  const settings = distinct([...first!.keys(), ...second!.keys()]).flatMap((key) => {
    const [before, after] = [first!.get(key) ?? UNSET, second!.get(key) ?? UNSET];
    const difference = { key, before, after, asked: asked[0]!.get(key) !== asked[1]!.get(key) };
    return before === after || isPlumbing(difference) ? [] : difference;
  });
  return [...settings, ...addonDifferences(sides)];
}

/** An add-on whose objects or images changed under the same version is told apart by its digest. */
function addonDifferences(sides: readonly VariantOfRun[]): SettingDifference[] {
  const [first, second] = sides.map(
    ({ run, variant }) =>
      new Map(Object.entries(run.variants.find(({ name }) => name === variant)?.addons ?? {})),
  );
  return distinct([...first!.keys(), ...second!.keys()]).flatMap((name) => {
    const [was, is] = [first!.get(name), second!.get(name)];
    const sameVersion = was?.version === is?.version;
    if (sameVersion && was?.digest === is?.digest) return [];
    const [before = '', after = ''] = [was, is].map((addon) =>
      addon && sameVersion ? describeComponent(addon) : (addon?.version ?? 'absent'),
    );
    return { key: `add-on ${name}`, before, after, asked: true };
  });
}

export function describeSetting({ key, before, after }: SettingDifference): string {
  return `${key}: ${before} → ${after}`;
}

/** Each node has folders and ports of its own, which say nothing about its behaviour. */
function isPlumbing({ key, before, after, asked }: SettingDifference): boolean {
  if (asked) return false;
  if (/(^p|P)ort$/.test(key)) return Number(before) > 0 && Number(after) > 0;
  return LOCATION.test(before) && LOCATION.test(after);
}

export function flatten(settings: object | undefined, prefix = ''): Map<string, string> {
  return new Map(
    Object.entries(settings ?? {}).flatMap(([name, value]: [string, unknown]): [string, string][] => {
      if (value === null || value === undefined) return [];
      if (typeof value === 'object' && !Array.isArray(value)) return [...flatten(value, `${prefix}${name}.`)];
      return [[prefix + name, typeof value === 'string' && value !== '' ? value : JSON.stringify(value)]];
    }),
  );
}

/** In a fixed order, so that equal parameters read alike. */
export function describeParams(params: WorkloadInfo['params']): string {
  return [...flatten(params)]
    .map((entry) => entry.join('='))
    .sort()
    .join(', ');
}

/** The digest tells a patched build from the release that it claims to be. */
export function describeComponent({ version, digest }: Component): string {
  return digest ? `${version} (${shortDigest(digest)})` : version;
}

export function shortDigest(digest: string): string {
  return digest.replace(/^(?:sha256:)?([\da-f]{12})[\da-f]{20,}$/, '$1');
}
