import type { Variant } from '../experiment/experiment.js';
import type { Capabilities } from '../experiment/target.js';
import type { Job } from '../job/load.js';

export function refuseUnprofilableProvider(
  { spec, file }: Job,
  name: string,
  { ownsNode }: Capabilities,
): void {
  if (spec.profile && !ownsNode)
    throw file.errorAt(
      ['profile'],
      `the ${name} provider cannot profile the kubelet and containerd.`,
      'Remove it, or use a provider that starts its own node, such as local or ssh.',
    );
}

export function refuseUnprofilableKubelets({ spec, file }: Job, variants: readonly Variant[]): void {
  const closed = variants.find(({ node }) => node.kubelet.config.enableProfilingHandler === false);
  if (spec.profile && closed)
    throw file.errorAt(
      ['profile'],
      `the kubelet of ${closed.name} serves no profiles, since its enableProfilingHandler is false.`,
      'Set that to true under `kubelet`.',
    );
}
