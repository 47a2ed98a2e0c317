import { constants } from 'node:os';
import { formatDuration } from '../base/duration.js';
import { DeadlineError, withDeadline } from '../base/waiting.js';
import type { MeasurementRecord } from '../pods/probe-record.js';
import { ProbeSilenced } from '../pods/probe-session.js';
import { oomFault } from '../pods/pod-status.js';
import { TrialFault, type HeldPod } from '../pods/bench-node.js';

/** Waits for something from a pod's probe, and turns silence or delay into the trial's fault. */
export async function awaitProbe<T>(
  pod: HeldPod,
  answer: Promise<T>,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<T> {
  try {
    return await withDeadline({ what: 'the probe', timeoutMs, signal }, () => answer);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof DeadlineError)
      throw new TrialFault('failed', 'timeout', `it timed out after ${formatDuration(timeoutMs)}`);
    if (!(error instanceof ProbeSilenced)) throw error;
    throw error.flooded
      ? new TrialFault('failed', 'output', error.message)
      : await pod.explainSilence(signal);
  }
}

/** Undefined when the command ended well. */
export function exitFault(
  { start_error, oom_kills, signal, exit_code }: MeasurementRecord,
  output: string,
): TrialFault | undefined {
  if (start_error)
    return new TrialFault(
      'failed',
      'exit',
      `its \`command\` could not be started in the image: ${start_error}`,
    );
  if (oom_kills) return oomFault();
  if (exit_code === 0) return undefined;
  const signalName = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0];
  const ending =
    signal === null ? `exited with code ${exit_code}` : `was killed by ${signalName ?? `signal ${signal}`}`;
  const lastLine = output.trimEnd().split('\n').at(-1)?.slice(0, 200);
  return new TrialFault('failed', 'exit', `it ${ending}${lastLine ? `: ${lastLine}` : ''}`);
}
