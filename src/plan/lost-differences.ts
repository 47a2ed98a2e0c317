import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../base/group-by.js';
import type { Warning } from '../base/warning.js';
import type { Kubelet } from '../experiment/experiment.js';
import { parseToml } from '../job/containerd-config.js';
import { KUBELET_KEYS } from '../job/kubelet-keys.js';
import { withoutPaths } from '../job/kubelet-paths.js';
import type { Job } from '../job/load.js';
import type { Loss } from './kubelets.js';
import { reservationSettings } from './reservation.js';
import { configOf } from './runtime.js';
import type { PlannedVariant } from './variants.js';

const NODE_KEYS = ['name', 'kubernetes', 'kubeletBinary', 'kubelet', 'runtime', ...KUBELET_KEYS];

const EXPLANATIONS: Record<Loss['code'], [reason: string, hint: string]> = {
  'host-settings-replaced': [
    'for which the node keeps its own values',
    "To compare what belongs to a host, set up two nodes, and use the kubeconfig provider with each variant's nodeSelector.",
  ],
  'settings-left-out': ['which this kubelet lacks', 'Choose a release that has it.'],
  'setting-overridden': [
    'which the job overrides for all variants',
    "Take it out of the job's kubelet, kubeletDropIns or kubeletArgs.",
  ],
};

/**
 * Two variants that are written to differ, and are planned alike, would show that their difference costs nothing.
 * Refuses them, or warns where one only lent the other its CPU reservation.
 */
export function withLostDifferences(
  job: Job,
  variants: readonly PlannedVariant[],
  asked: readonly { kubelet: Kubelet; losses: Loss[] }[],
): PlannedVariant[] {
  const subjects = variants.map((variant, index) => ({
    name: variant.name,
    essence: essenceOf(variant),
    losses: [...asked[index]!.losses, ...runtimeLosses(job, index)],
    reserves: Object.keys(reservationSettings(asked[index]!.kubelet.config)).length > 0,
  }));
  return variants.map((variant, index) => {
    const own = subjects[index]!;
    const twins = subjects.slice(0, index).filter(({ essence }) => isDeepStrictEqual(essence, own.essence));
    const warnings = twins.flatMap((twin): Warning[] => {
      const lost = [...without(own.losses, twin.losses), ...without(twin.losses, own.losses)];
      if (lost.length > 0) {
        const message = `variants ${twin.name} and ${own.name} would run alike: they differ only in ${describe(lost)}.`;
        throw job.file.errorAt(['variants', index], message, EXPLANATIONS[lost[0]!.code][1]);
      }
      if (own.reserves === twin.reserves) return [];
      const message = `Variants ${twin.name} and ${own.name} are alike: one without a CPU reservation gets the first that any variant gives. To compare reservations, give each its own.`;
      return [{ code: 'variants-alike', message }];
    });
    return { ...variant, warnings: [...(variant.warnings ?? []), ...warnings] };
  });
}

function essenceOf({ spec, node: { kubelet, runtime } }: PlannedVariant): unknown {
  const config = withoutPaths(parseToml(runtime.config ?? ''), ['version']);
  return [withoutPaths(spec, NODE_KEYS), kubelet, { ...runtime, config }];
}

function runtimeLosses(job: Job, index: number): Loss[] {
  const config = configOf(job, index);
  if (!config?.replaced.length) return [];
  const value = parseToml(readFileSync(config.path, 'utf8'));
  return config.replaced.map((name) => ({ code: 'host-settings-replaced', name, value }));
}

function without(losses: readonly Loss[], others: readonly Loss[]): Loss[] {
  return losses.filter((loss) => !others.some((other) => isDeepStrictEqual(loss, other)));
}

function describe(losses: readonly Loss[]): string {
  return [...groupBy(losses, ({ code }) => code)]
    .map(
      ([code, group]) =>
        `${[...new Set(group.map(({ name }) => name))].join(', ')}, ${EXPLANATIONS[code][0]}`,
    )
    .join(', and in ');
}
