import { printable } from '../base/printable.js';
import { mapValues } from '../base/record.js';
import { collecting } from '../collect/collector.js';
import { noticingPauses } from '../collect/disturbance.js';
import { Evidence } from '../collect/evidence.js';
import { NodeStall, TrialFault, type HeldPod } from '../pods/bench-node.js';
import type { Trial } from '../result/format.js';
import { measure } from './drivers/drivers.js';
import type { TrialContext } from './trial-context.js';

export interface TrialOutcome {
  trial: Trial;
  /** By the ending of their names. */
  files: Evidence['files'];
  stalled: boolean;
  /** Empty unless the trial is valid. */
  proofs: Evidence['proofs'];
}

export interface TrialSetting extends Omit<TrialContext, 'round' | 'plan' | 'pods' | 'evidence' | 'slices'> {
  /** Takes the experiment's secrets out of text. */
  hide: (text: string) => string;
}

/** Runs one trial and leaves its pods for the caller to remove. A fault of the trial is a result, not an error. */
export async function runTrial(setting: TrialSetting, round: number): Promise<TrialOutcome> {
  const { variant, node, signal, hide } = setting;
  const { workload, scenario, driver, plans } = setting.case;
  const startedAt = new Date().toISOString();
  const evidence = new Evidence();
  const slices = setting.interleave === 'slices' ? node.resident!.timeline : undefined;
  const context: TrialContext = { ...setting, round, slices, plan: plans[variant.name]!, pods: [], evidence };
  let fault: TrialFault | undefined;
  try {
    const wasPaused = await noticingPauses(() =>
      collecting('trial', context, () => measure(context, driver.kind, driver)),
    );
    if (wasPaused) discountPause(context);
  } catch (error) {
    if (!(error instanceof TrialFault)) throw error;
    fault = error;
    // The stream runs through the API server. If that hangs, this ends the run and the workload is not blamed.
    if (fault.kind === 'timeout') await node.cluster?.client.text('/version', { signal });
  }
  // Whatever it measured, a trial during which the node failed counts for nothing.
  signal.throwIfAborted();
  const { metrics, missing, lowerBounds, placement, containers, neighbour, labels, sources, warnings } =
    evidence;
  const trial: Trial = {
    round,
    variant: variant.name,
    scenario,
    workload,
    ...(fault
      ? { status: fault.status, reason: printable(hide(fault.message)).slice(0, 1000), cause: fault.kind }
      : { status: 'ok' }),
    interleave: setting.interleave,
    residentNode: node.resident?.index,
    metrics,
    ...(Object.keys(missing).length > 0 && { missing: mapValues(missing, hide) }),
    ...(lowerBounds.length > 0 && { lowerBounds }),
    placement,
    ...(containers.length > 0 && { containers }),
    ...(warnings.length > 0 && { warnings }),
    neighbour,
    labels: labels && mapValues(labels, hide),
    sources,
    startedAt,
  };
  const files = { log: logOf(context.pods), ...evidence.files };
  return {
    trial,
    files: mapValues(files, (content) => (typeof content === 'string' ? hide(content) : content)),
    proofs: fault ? {} : evidence.proofs,
    stalled: fault instanceof NodeStall,
  };
}

/** A probe has its own clock. What nodebench timed itself holds the pause. */
function discountPause({ plan, evidence }: TrialContext): void {
  const reason = 'nodebench itself was paused';
  if (!plan.pods[0]!.program)
    throw new TrialFault('invalid', 'disturbed', `${reason} while it timed the pods`);
  delete evidence.metrics.pod_start_s;
  evidence.add('pod_start_s', undefined, reason);
}

function logOf(pods: readonly HeldPod[]): string {
  const parts = pods.flatMap(({ plan: { role, program }, probes }) =>
    Object.entries(probes).map(([container, { output }]) => {
      const title = [
        role !== 'measured' && role,
        container !== program?.container && `container ${container}`,
      ].filter(Boolean);
      return { title: title.join(', '), output };
    }),
  );
  // The workload's own output has no title, so it comes first.
  parts.sort((a, b) => Number(a.title !== '') - Number(b.title !== ''));
  return parts.map(({ title, output }) => (title ? `--- ${title} ---\n${output}` : output)).join('');
}
