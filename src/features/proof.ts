import { NodebenchError } from '../base/errors.js';
import { mapValues } from '../base/record.js';
import type { Variant } from '../experiment/experiment.js';
import type { Seen } from './effects.js';
import { featureNamed, lackOf, setupOf, type NodeFeature } from './table.js';

/** The evidence for each feature that a trial saw at work, or why one did not act. */
export function judgeFeatures(seen: Seen): { proofs: Record<string, string>; failure?: string } {
  const proofs: Record<string, string> = {};
  for (const [name, { effect }] of ableFeatures(seen.variant)) {
    const finding = effect?.(seen);
    if (finding && 'failure' in finding)
      return { proofs: {}, failure: `${name} did not act: ${finding.failure}` };
    if (finding) proofs[name] = finding.evidence;
  }
  return { proofs };
}

/** Planning knows the runtime's version only where the job names it. */
export function refuseOldRuntime(variant: Variant, programs: Record<string, { version: string }>): void {
  const runtimeVersions = mapValues(programs, ({ version }) => version);
  for (const [name, feature] of ableFeatures(variant)) {
    const { reason, remedy } = lackOf(feature, { ...setupOf(variant, []), runtimeVersions }) ?? {};
    if (remedy)
      throw new NodebenchError('input', `${name} in variant ${variant.name} cannot act: ${reason}.`, {
        hint: remedy,
      });
  }
}

/** The kubelet's counters that these variants' proofs read. */
export function countersOf(variants: readonly Variant[]): string[] {
  return [...new Set(variants.flatMap(ableFeatures).flatMap(([, { counters = [] }]) => counters))];
}

function ableFeatures({ features = [] }: Variant): [string, NodeFeature][] {
  return features.filter(({ isProvable }) => isProvable).map(({ name }) => [name, featureNamed(name)!]);
}
