import { isDeepStrictEqual } from 'node:util';
import type { V1Container } from '@kubernetes/client-node';
import { mapValues } from '../base/record.js';
import type { Warning } from '../base/warning.js';
import { programContainerOf, type CaseDraft, type PodPlan } from '../experiment/experiment.js';
import { limitOf, requestOf } from '../experiment/pod-resources.js';
import type { Patch } from '../workload/patches.js';
import type { PlannedVariant } from './variants.js';

/** Two names for one pod on one node would say that the setting costs nothing. */
export function refuseIdlePatches(
  cases: readonly CaseDraft[],
  variants: readonly PlannedVariant[],
  patches: readonly Patch[],
): void {
  const asked = patches.map(({ resources, pod }) => ({ resources, pod }));
  const effects = variants.map(({ name, node }) => [
    node,
    cases.map(({ plans }) => effectiveSpec(plans[name]!.pods[0]!)),
  ]);
  variants.forEach(({ name }, index) => {
    const twin = effects.findIndex(
      (effect, other) =>
        other < index &&
        !isDeepStrictEqual(asked[other], asked[index]) &&
        isDeepStrictEqual(effect, effects[index]),
    );
    if (twin < 0) return;
    const patch = [patches[index]!, patches[twin]!].find(({ resources, pod }) => resources ?? pod)!;
    throw patch.errorAt(
      [patch.resources ? 'resources' : 'pod'],
      `variants ${variants[twin]!.name} and ${name} would run the same pod.`,
      'The workload has this setting already, or a lone node cannot honour it. To remove a limit, write `limits: { cpu: null }`.',
    );
  });
}

/** Where a variant's limit does more, or less, than it seems to. */
export function limitAdvice(cases: readonly CaseDraft[]): Warning[] {
  const firsts = cases.filter((each, index) => each.workload !== cases[index - 1]?.workload);
  return firsts.flatMap(({ workload, plans }) => {
    const pods = Object.entries(plans).flatMap(
      ([
        variant,
        {
          pods: [pod],
        },
      ]) => {
        const container = programContainerOf(pod!);
        return container
          ? {
              variant,
              threads: pod!.program!.threads,
              limit: limitOf(container, 'cpu'),
              request: requestOf(container, 'cpu'),
            }
          : [];
      },
    );
    if (new Set(pods.map(({ limit }) => limit)).size < 2) return [];
    const unweighted = pods.some(({ request }) => request > 0) && pods.find(({ request }) => request === 0);
    if (unweighted) {
      const message = `Under ${unweighted.variant}, ${workload} also loses the CPU request that its limit implied. To vary the limit alone, give it \`resources.requests.cpu\`.`;
      return { code: 'request-follows-limit', message };
    }
    if (
      !pods.every(
        ({ threads, limit }) => typeof threads === 'number' && (limit === 0 || limit >= 1000 * threads),
      )
    )
      return [];
    const message = `${workload} is told to use no more threads than any variant's CPU limit allows, so a limit may never act. Give it the \`threads\` that it has when deployed, or \`threads: auto\`.`;
    return { code: 'limit-above-threads', message };
  });
}

/** With its amounts as numbers, so that 1 and 1000m are one. */
function effectiveSpec({ spec }: PodPlan): object {
  const withAmounts = (container: V1Container): object => {
    const { requests, limits } = container.resources ?? {};
    const resources = mapValues({ ...requests, ...limits }, (text, name) =>
      name === 'cpu' || name === 'memory' ? [requestOf(container, name), limitOf(container, name)] : text,
    );
    return Object.assign({}, container, { resources });
  };
  return Object.assign({}, spec, { containers: spec.containers.map(withAmounts) });
}
