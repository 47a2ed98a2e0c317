import type { V1Node } from '@kubernetes/client-node';
import type { ProviderOptions } from '../../experiment/target.js';
import { isReady } from '../../pods/components.js';

const MAX_NAMES_SHOWN = 8;

export function nameOf({ metadata }: V1Node): string {
  return metadata?.name ?? '';
}

/** For each variant, the first usable node by name that its selector matches, so that a resumed run finds it again. */
export function chooseNodes({ nodes }: ProviderOptions, all: readonly V1Node[]): V1Node[] {
  const sorted = all.toSorted((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
  const names = `The nodes are: ${shortList(sorted.map(nameOf))}.`;
  const chosen = nodes.map(({ variant: name, selector, refuse }) => {
    const labels = Object.entries(selector);
    if (labels.length === 0 && all.length > 1)
      throw refuse(
        `variant ${name} needs a nodeSelector, since the cluster has ${all.length} nodes.`,
        `For example: nodeSelector: { kubernetes.io/hostname: NAME }. ${names}`,
      );
    const matching = sorted.filter(({ metadata }) =>
      labels.every(([key, value]) => metadata?.labels?.[key] === value),
    );
    if (matching.length === 0) throw refuse(`no node matches variant ${name}.`, names);
    const usable = matching.find((node) => !obstacleOn(node));
    if (usable) return usable;
    throw refuse(
      `variant ${name} has no usable node: ${shortList(matching.map((node) => `${nameOf(node)} ${obstacleOn(node)}`))}.`,
    );
  });
  const architectures = chosen.map(({ status }) => status?.nodeInfo?.architecture);
  const odd = architectures.findIndex((architecture) => architecture !== architectures[0]);
  if (odd < 0) return chosen;
  throw nodes[odd]!.refuse(
    `node ${nameOf(chosen[odd]!)} is ${architectures[odd]} and the baseline's is ${architectures[0]}, so they cannot run the same programs.`,
    'Run one job for each architecture.',
  );
}

// Pods are bound to the node directly, so NoSchedule taints, which keep other pods off it, are no obstacle.
function obstacleOn(node: V1Node): string | undefined {
  if (node.status?.nodeInfo?.operatingSystem !== 'linux') return 'does not run Linux';
  if (!isReady(node)) return 'is not Ready';
  if (node.spec?.unschedulable) return 'is cordoned';
  const taint = node.spec?.taints?.find(({ effect }) => effect === 'NoExecute');
  return taint && `has the NoExecute taint ${taint.key}`;
}

function shortList(items: readonly string[]): string {
  const more = items.length > MAX_NAMES_SHOWN ? ` and ${items.length - MAX_NAMES_SHOWN} more` : '';
  return (items.slice(0, MAX_NAMES_SHOWN).join(', ') || 'none') + more;
}
