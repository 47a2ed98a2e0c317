import { isDeepStrictEqual } from 'node:util';
import type { Case, CaseDraft, Experiment, Variant } from './experiment.js';
import { containersOf } from './pod-resources.js';

// A move restarts every kubelet, which costs about as much as a round of a small job.
const ROUNDS_BETWEEN_MOVES = 5;

/** For each variant, the position of its node among the distinct ones. */
export function distinctNodes(variants: readonly Variant[]): number[] {
  const firsts = variants.map(({ node }) =>
    variants.findIndex((other) => isDeepStrictEqual(other.node, node)),
  );
  return firsts.map((first) => [...new Set(firsts)].indexOf(first));
}

export function shareOneNode(variants: readonly Variant[]): boolean {
  return distinctNodes(variants).every((position) => position === 0);
}

/**
 * Which resident node a variant has in a round. Slices need one for each variant, and are precise enough to see that
 * one node is faster than its twin, by where its pages lie. So the variants then move on from node to node.
 */
export function residentNodeOf({ variants, cases }: Experiment, variant: string, round: number): number {
  const position = variants.findIndex(({ name }) => name === variant);
  if (!cases.some(({ interleave }) => interleave === 'slices')) return distinctNodes(variants)[position]!;
  const moves = Math.floor((round - 1) / (shareOneNode(variants) ? 1 : ROUNDS_BETWEEN_MOVES));
  return (position + moves) % variants.length;
}

/** Every node would count on the same pages. */
export function usesHugePages({ plans }: CaseDraft): boolean {
  return Object.values(plans)
    .flatMap(({ pods }) => pods.flatMap(({ spec }) => containersOf(spec)))
    .some(({ resources }) =>
      Object.keys(resources?.limits ?? {}).some((name) => name.startsWith('hugepages-')),
    );
}

/** Whether every variant's pods are up at the same time, given resident nodes. A server would run while it waits. */
export function startsSideBySide({ variants, residentNodes }: Experiment, each: Case): boolean {
  const { interleave, driver } = each;
  return (
    interleave !== 'rounds' &&
    residentNodes > 1 &&
    residentNodes === variants.length &&
    driver.kind === 'program' &&
    !usesHugePages(each)
  );
}
