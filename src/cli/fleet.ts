import { join } from 'node:path';
import { messageOf, NodebenchError } from '../base/errors.js';
import { printable } from '../base/printable.js';
import type { Fleet } from '../job/fleet.js';
import { renderPlan } from '../plan/render.js';
import { THIS_MACHINE } from '../provider/identity.js';
import type { FleetOptions } from '../run/fleet/run-fleet.js';
import {
  requireLoadable,
  planTargets,
  targetsFailed,
  type PlannedTarget,
} from '../run/fleet/plan-targets.js';
import { printData, printNote, printWarnings } from './output.js';
import { ProgressPrinter } from './progress.js';

// What `run` and `plan` do for a job with `targets`. It is loaded only for such a job.

export async function runOnTargets(fleet: Fleet, options: FleetOptions): Promise<void> {
  const { runFleet } = await import('../run/fleet/run-fleet.js');
  const progress = new ProgressPrinter();
  const result = await runFleet(fleet, { ...options, onEvent: progress.onTargetEvent }).finally(() =>
    progress.clear(),
  );
  const { compareFleet } = await import('../analysis/fleet.js');
  const { printFleetAnalysis } = await import('./fleet-results.js');
  printFleetAnalysis(compareFleet(result), 'table');
  printNote(`Report: ${join(result.directory, 'report.html')}`);
  const failed = result.targets.filter(({ failure }) => failure);
  if (failed.length === 0) return;
  const hint = `Once the cause is gone, --out ${result.directory} --resume runs only what is missing.`;
  throw targetsFailed(failed, result.targets.length, hint);
}

export async function planOnTargets(fleet: Fleet): Promise<void> {
  await requireLoadable(fleet);
  const targets = await planTargets(fleet.targets, {});
  const turnOf = ({ name, machines }: PlannedTarget): string => {
    if (machines.includes(THIS_MACHINE)) return ' (on this machine, so it runs alone)';
    const sharers = targets.filter(
      (other) => other.name !== name && other.machines.some((machine) => machines.includes(machine)),
    );
    return sharers.length > 0 ? ` (takes turns with ${sharers.map((other) => other.name).join(', ')})` : '';
  };
  for (const target of targets) {
    const { name, plan, error } = target;
    const hint = error instanceof NodebenchError && error.hint ? `\n${error.hint}` : '';
    const body = plan ? renderPlan(plan).trimEnd() : `error: ${messageOf(error)}${hint}`;
    printData(printable(`Target ${name}${turnOf(target)}\n${body.replace(/^(?=.)/gm, '  ')}\n\n`));
    printWarnings((plan?.warnings ?? []).map((each) => ({ ...each, message: `${name}: ${each.message}` })));
  }
  printData(`Targets at a time: up to ${Math.min(fleet.concurrency, targets.length)}.`);
  const failed = targets.filter(({ plan }) => !plan);
  if (failed.length > 0) throw targetsFailed(failed, targets.length);
}
