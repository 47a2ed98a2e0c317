import { describeDifference, runDifferences } from '../../analysis/comparability.js';
import { mapValues } from '../../base/record.js';
import { hideSecrets } from '../../base/secrets.js';
import type { Warning } from '../../base/warning.js';
import type { Plan } from '../../plan/plan.js';
import type { Run } from '../../result/format.js';
import { readRun } from '../../result/reader.js';
import type { Inventory } from '../../testbed/testbed.js';
import { describeRun } from '../describe-run.js';

/** How a repeat differs from the run that it repeats. Programs are known only with an inventory. */
export async function changesSince(plan: Plan, inventory?: Inventory): Promise<Warning[]> {
  const { repeats } = plan.job;
  if (repeats === undefined) return [];
  const stored = await readRun(repeats);
  const current = hideSecrets(JSON.parse(JSON.stringify(describeRun(plan, inventory))) as Run);
  const changes = runDifferences(inventory ? stored : withoutBuilds(stored), current).map((difference) => ({
    code: 'changed-since',
    message: `Changed since ${repeats}: ${describeDifference(difference)}.`,
  }));
  if (inventory) return changes;
  const message = `Programs and images are compared with those of ${repeats} only once a run has built and fetched them.`;
  return [...changes, { code: 'programs-not-compared', message }];
}

function withoutBuilds(run: Run): Run {
  const { experiment, variants } = run;
  return {
    ...run,
    experiment: experiment && { ...experiment, images: mapValues(experiment.images, () => ({})) },
    variants: variants.map((variant) => ({ ...variant, addons: undefined })),
  };
}
