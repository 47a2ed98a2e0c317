import { printable } from '../base/printable.js';
import { mapValues } from '../base/record.js';
import { usesMetricSources } from '../collect/sources.js';
import { NodeStall, TrialFault } from '../testbed/testbed.js';
import type { Trial } from '../result/format.js';
import { secretHider } from '../workload/hide-secrets.js';
import { Evidence, type TrialContext } from './evidence.js';
import { measurePodStarts } from './pod-starts-trial.js';
import { measureProgram } from './program-trial.js';

export interface TrialOutcome {
  trial: Trial;
  log: string;
  seriesLog: string;
  stalled: boolean;
}

/** Runs one trial and leaves its pods for the caller to remove. A fault of the trial is a result, not an error. */
export async function runTrial(context: TrialContext, round: number): Promise<TrialOutcome> {
  const { variant, cell, signal, job } = context;
  const { workload } = cell.pod;
  const startedAt = new Date().toISOString();
  const evidence = new Evidence();
  const measure = (): Promise<void> =>
    (workload.source.kind === 'pod-starts' ? measurePodStarts : measureProgram)(context, evidence);
  let fault: TrialFault | undefined;
  try {
    if (job && usesMetricSources(job)) {
      const { withSourceReadings } = await import('./source-readings.js');
      await withSourceReadings(job, context, evidence, measure);
    } else await measure();
    await context.testbed.proveAddons?.([], signal);
  } catch (error) {
    if (!(error instanceof TrialFault)) throw error;
    fault = error;
    // The stream runs through the API server. If that hangs, this ends the run and the workload is not blamed.
    if (fault.kind === 'timeout') await context.testbed.cluster?.client.text('/version', { signal });
  }
  // Whatever it measured, a trial during which the node failed counts for nothing.
  signal.throwIfAborted();
  const { metrics, missing, lowerBounds, placement, neighbour, labels, sources } = evidence;
  const hide = secretHider([...workload.objects, ...(cell.neighbour?.workload.objects ?? [])]);
  const trial: Trial = {
    round,
    variant: variant.name,
    scenario: cell.scenario,
    workload: workload.name,
    ...(fault
      ? { status: fault.status, reason: printable(hide(fault.message)).slice(0, 1000), cause: fault.kind }
      : { status: 'ok' }),
    metrics,
    ...(Object.keys(missing).length > 0 && { missing }),
    ...(lowerBounds.length > 0 && { lowerBounds }),
    placement,
    neighbour,
    labels: labels && mapValues(labels, hide),
    sources,
    startedAt,
  };
  return {
    trial,
    log: hide(evidence.log),
    seriesLog: evidence.seriesLog,
    stalled: fault instanceof NodeStall,
  };
}
