import { sum } from 'simple-statistics';
import type { Warning } from '../base/warning.js';
import type { Job } from '../job/load.js';
import type { AddonSet } from '../experiment/addon.js';
import type { PlannedVariant } from './variants.js';

/** Gives each variant its add-ons, and takes their requests from what trial pods may ask for. */
export function withAddonSets(
  { file }: Job,
  variants: readonly PlannedVariant[],
  sets: readonly AddonSet[],
): PlannedVariant[] {
  return variants.map((variant, index) => {
    const addonSet = sets[index]!;
    const greedy = addonSet.addons.find(({ takesExclusiveCpus }) => takesExclusiveCpus);
    if (greedy && variant.pins) {
      throw file.errorAt(
        greedy.key,
        `add-on ${greedy.name} would take CPUs out of the shared pool under variant ${variant.name}: it has a Guaranteed pod with whole CPUs.`,
        'Request a fraction of a CPU, or less than the limit.',
      );
    }
    const allocatableMillicores = variant.allocatableMillicores - addonSet.millicores;
    return { ...variant, node: { ...variant.node, addons: addonSet }, allocatableMillicores };
  });
}

export function addonAdvice(variants: readonly PlannedVariant[]): Warning[] {
  const warnings: Warning[] = [];
  const all = variants.flatMap(({ node }) => node.addons?.addons ?? []);
  for (const name of new Set(all.filter(({ reachesHost }) => reachesHost).map((addon) => addon.name))) {
    const message = `Add-on ${name} is privileged or writes to the host. What it changes and does not undo as it stops carries into the other variants, and outlasts the run.`;
    warnings.push({ code: 'addon-reaches-host', message });
  }
  const [baseline, ...others] = variants;
  for (const { name, node } of others) {
    if (node.kubelet.version === baseline?.node.kubelet.version) continue;
    for (const addon of node.addons?.addons ?? []) {
      const before = baseline?.node.addons?.addons.find((each) => each.name === addon.name);
      if (!before || before.version === addon.version) continue;
      const message = `Variant ${name} changes add-on ${addon.name} from ${before.version} to ${addon.version} along with the release, so a change may come from either. To hold it still, give it a \`version\` that supports both.`;
      warnings.push({ code: 'addon-changes-with-release', message });
    }
  }
  for (const { name } of variants.filter(waitsForReconcile)) {
    const message = `Under variant ${name}, each trial waits up to 10s for add-on pods to leave its CPUs. To wait less, set the kubelet's cpuManagerReconcilePeriod for the whole job.`;
    warnings.push({ code: 'addon-reconcile-wait', message });
  }
  return warnings;
}

/** What add-ons add to one round, for estimates only. */
export function addonSeconds(variants: readonly PlannedVariant[], caseCount: number): number {
  return sum(
    variants.map(
      (variant) => (variant.node.addons?.pods ? 4 : 0) + (waitsForReconcile(variant) ? 8 * caseCount : 0),
    ),
  );
}

function waitsForReconcile({ pins, node }: PlannedVariant): boolean {
  return pins && Boolean(node.addons?.pods) && node.kubelet.config.cpuManagerReconcilePeriod === undefined;
}
