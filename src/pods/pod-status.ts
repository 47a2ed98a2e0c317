import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { TrialFault } from './bench-node.js';

const STUCK =
  /^(ErrImage|ImagePullBackOff|InvalidImageName|CreateContainer|RunContainerError|PostStartHookError)/;

/** What has gone wrong with a pod whose probes should be running. Undefined while nothing has. */
export function faultOf({ status }: V1Pod): TrialFault | undefined {
  // The pod's own reason comes first: after a rejection, the container's status says only that it is unknown.
  if (status?.phase === 'Failed' && status.reason) {
    const reason = `${status.reason}: ${status.message}`;
    return status.reason === 'Evicted'
      ? new TrialFault('failed', 'node', reason)
      : new TrialFault('rejected', 'admission', reason);
  }
  const { initContainerStatuses: inits = [], containerStatuses: lasting = [] } = status ?? {};
  const unfinished = inits.filter(
    ({ state, restartCount }) => state?.terminated?.exitCode !== 0 || restartCount > 0,
  );
  const isAlone = inits.length + lasting.length === 1;
  return [...unfinished, ...lasting].map((container) => containerFault(container, isAlone)).find(Boolean);
}

function containerFault(
  { name, state, lastState }: V1ContainerStatus,
  isAlone: boolean,
): TrialFault | undefined {
  const subject = isAlone ? 'the container' : `container ${name}`;
  const { waiting } = state ?? {};
  if (waiting && STUCK.test(waiting.reason ?? ''))
    return new TrialFault(
      'failed',
      'node',
      `${isAlone ? '' : `${subject}: `}${waiting.reason}: ${waiting.message}`,
    );
  // A sidecar is restarted whatever the pod's policy says.
  const terminated = state?.terminated ?? lastState?.terminated;
  if (!terminated) return undefined;
  if (terminated.reason === 'OOMKilled') return oomFault(isAlone ? 'it' : subject);
  const lastWords = terminated.message
    ?.replace(/^@nodebench-probe .*$/gm, '')
    .trim()
    .split('\n')
    .slice(-3)
    .join(' ');
  const message = `${subject} ended early with exit code ${terminated.exitCode}${lastWords ? `: ${lastWords}` : ''}`;
  return new TrialFault('failed', isAlone ? 'node' : 'exit', message);
}

export function oomFault(subject = 'it'): TrialFault {
  return new TrialFault(
    'failed',
    'oom',
    `${subject} ran out of memory and was killed (OOMKilled); raise its memory limit`,
  );
}
