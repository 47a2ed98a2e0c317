import type { V1Pod } from '@kubernetes/client-node';
import { TrialFault } from './bench-node.js';

const STUCK = /^(ErrImage|ImagePullBackOff|InvalidImageName|CreateContainer|RunContainerError)/;

/** What has gone wrong with a pod whose probe should be running. Undefined while nothing has. */
export function faultOf({ status }: V1Pod): TrialFault | undefined {
  // The pod's own reason comes first: after a rejection, the container's status says only that it is unknown.
  if (status?.phase === 'Failed' && status.reason) {
    const reason = `${status.reason}: ${status.message}`;
    return status.reason === 'Evicted'
      ? new TrialFault('failed', 'node', reason)
      : new TrialFault('rejected', 'admission', reason);
  }
  const { waiting, terminated } = status?.containerStatuses?.[0]?.state ?? {};
  if (waiting && STUCK.test(waiting.reason ?? ''))
    return new TrialFault('failed', 'node', `${waiting.reason}: ${waiting.message}`);
  if (!terminated) return undefined;
  if (terminated.reason === 'OOMKilled') return oomFault();
  const detail = terminated.message ? `: ${terminated.message}` : '';
  return new TrialFault(
    'failed',
    'node',
    `the container ended early with exit code ${terminated.exitCode}${detail}`,
  );
}

export function oomFault(): TrialFault {
  return new TrialFault(
    'failed',
    'oom',
    'it ran out of memory and was killed (OOMKilled); raise its `memory`',
  );
}
