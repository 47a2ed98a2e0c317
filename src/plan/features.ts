import { isDeepStrictEqual } from 'node:util';
import type { Warning } from '../base/warning.js';
import type { CaseDraft, CollectorSpec, PlannedFeature, Variant } from '../experiment/experiment.js';
import { isGateOn, lockedGates } from '../features/gates.js';
import { ignoredSettings } from '../features/ignored.js';
import type { Setup } from '../features/needs.js';
import { nameOf, type Objection } from '../features/objection.js';
import { countersOf } from '../features/proof.js';
import { featuresOf, lackOf, setupOf } from '../features/table.js';
import { FLAG_SETTINGS } from '../job/kubelet-flag-names.js';
import { listedPaths, valueAt } from '../job/kubelet-paths.js';
import { settingRefusal } from '../job/kubelet-settings.js';
import { kubeletSourcesOf, sourceOf } from '../job/kubelet-sources.js';
import { isZero } from '../job/kubelet-zeros.js';
import type { Job } from '../job/load.js';
import type { PlannedVariant } from './variants.js';

/** Values that only spell out that a feature is off, as kubeadm's and EKS's files do. */
const OFF: Record<string, unknown> = {
  cpuCFSQuota: true,
  cpuManagerPolicy: 'none',
  imageMaximumGCAge: '0s',
  memoryManagerPolicy: 'None',
  readOnlyPort: 0,
  seccompDefault: false,
  shutdownGracePeriod: '0s',
  shutdownGracePeriodCriticalPods: '0s',
  topologyManagerPolicy: 'none',
  topologyManagerScope: 'container',
};

interface Subject {
  variant: PlannedVariant;
  setup: Setup;
  ignored: Objection[];
}

/**
 * Lists each variant's settings for the trials to prove, and refuses one that cannot act. One that is not what the
 * job tests, or that lacks only hardware, gets a warning instead.
 */
export function planFeatures(
  job: Job,
  variants: readonly PlannedVariant[],
  cases: readonly CaseDraft[],
  apiServer: string,
): { features: PlannedFeature[]; warnings: Warning[] }[] {
  const subjects = variants.map((variant): Subject => {
    const pods = cases.flatMap(({ plans }) => plans[variant.name]!.pods);
    const setup = { ...setupOf(variant, pods), apiServer: variant.existing ? undefined : apiServer };
    return { variant, setup, ignored: variant.existing ? [] : ignoredSettings(setup) };
  });
  return subjects.map(({ variant, setup }, index) => {
    const { sources } = kubeletSourcesOf(job, index);
    const originOf = (path: string): string | undefined => sourceOf(sources, path)?.origin;
    const idle = idleSettings(job, subjects, index, originOf);
    const asked = featuresOf(setup);
    const covered = asked.flatMap(({ setting, serving = [] }) => [setting, ...serving]);
    const others = listedPaths(setup.config).filter(
      (path) => originOf(path) && !covered.includes(path) && (idle.has(path) || !isOff(setup, path)),
    );
    const { args, env } = variant.node.kubelet;
    const features = [
      ...[...asked.map(({ setting }) => setting), ...others].map((path) => ({
        name: nameOf(path),
        // What is idle is never proved: on one NUMA node, every placement is aligned.
        ...(idle.has(path)
          ? { idle: idle.get(path)!.reason }
          : !others.includes(path) && { isProvable: true }),
      })),
      ...[...new Set(args.map((flag) => flag.split('=')[0]!))].filter(isBareFlag).map((name) => ({ name })),
      ...Object.keys(env).map((name) => ({ name })),
      ...(variant.node.runtime.config ? [{ name: 'runtime.config' }] : []),
    ];
    const warnings = [...idle]
      .filter(([, { isMeant }]) => !isMeant)
      .map(([path, { reason }]) => ({
        code: 'setting-without-effect',
        message: `${nameOf(path)} in variant ${variant.name} cannot have an effect here: ${reason}.`,
      }));
    return { features, warnings };
  });
}

/** Listed first, so that its reading falls outside every other collector's window. */
export function featureCollectors(variants: readonly Variant[]): CollectorSpec[] {
  const hasProofs = variants.some(({ features }) => features?.some(({ isProvable }) => isProvable));
  return hasProofs ? [{ kind: 'features', counters: countersOf(variants) }] : [];
}

/** By path. `isMeant` marks one that is written for all variants, and acts in another. */
function idleSettings(
  job: Job,
  subjects: readonly Subject[],
  index: number,
  originOf: (path: string) => string | undefined,
): Map<string, { reason: string; isMeant?: boolean }> {
  const { variant, setup, ignored } = subjects[index]!;
  const idle = new Map<string, { reason: string; isMeant?: boolean }>();
  const refusal = ({ setting, reason, hint }: Objection): Error =>
    settingRefusal(job, index)(
      setting,
      `${nameOf(setting)} in variant ${variant.name} cannot act: ${reason}.`,
      hint,
    );
  const isCommon = (path: string): boolean =>
    subjects.every((other) =>
      isDeepStrictEqual(valueAt(other.setup.config, path), valueAt(setup.config, path)),
    );
  for (const objection of ignored) {
    const { setting, reason } = objection;
    const actsIn = (other: Subject): boolean =>
      valueAt(other.setup.config, setting) !== undefined &&
      !other.ignored.some((each) => each.setting === setting);
    const isMeant = originOf(setting) === 'job' && subjects.some(actsIn);
    const isBackground = originOf(setting) === 'file' || (subjects.length > 1 && isCommon(setting));
    if (!isMeant && !isBackground) throw refusal(objection);
    idle.set(setting, { reason, isMeant });
  }
  for (const gate of variant.existing ? [] : lockedGates(setup)) {
    const setting = `featureGates.${gate}`;
    if (originOf(setting) === 'variant' && !isCommon(setting))
      idle.set(setting, { reason: `kubelet ${setup.release} has it locked to that value` });
  }
  // Until a pod has looked, an existing node's layout is a guess.
  const isKnown = !variant.existing || variant.existing.sharedPool !== undefined;
  for (const feature of isKnown ? featuresOf(setup) : []) {
    const { setting } = feature;
    const lack = lackOf(feature, setup);
    if (!lack || idle.has(setting)) continue;
    if (lack.remedy && !(originOf(setting) === 'file' && isCommon(setting)))
      throw refusal({ setting, reason: lack.reason, hint: lack.remedy });
    idle.set(setting, { reason: lack.reason });
  }
  return idle;
}

function isOff({ config, release }: Setup, path: string): boolean {
  const value = valueAt(config, path);
  if (path.startsWith('featureGates.')) return value === isGateOn({ release, config: {} }, nameOf(path));
  return value === OFF[path] || value === 'false' || (typeof value === 'object' && isZero(value));
}

/** A flag with a setting is listed as that. */
function isBareFlag(flag: string): boolean {
  return FLAG_SETTINGS.get(flag.slice(2))?.startsWith('logging.') ?? true;
}
