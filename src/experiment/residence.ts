import { isDeepStrictEqual } from 'node:util';
import type { Experiment, Variant } from './experiment.js';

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
