import type { CoreV1EventList, V1Pod } from '@kubernetes/client-node';
import { printable } from '../base/printable.js';
import type { KubeClient } from '../kube/client.js';
import { isPodReady, podName, podTrouble } from './readiness.js';

const LOG_QUERY = 'tailLines=5&limitBytes=2000';

export interface Diagnosis {
  /** Sentences made of statuses alone, which may be stored. */
  cause: string;
  /** Events and log lines. They may quote anything that a pod knows, so they are shown and never stored. */
  details: string[];
}

/** Why one of these pods is not ready, or why the objects with these names made none. */
export async function diagnose(
  client: KubeClient,
  pods: readonly V1Pod[],
  names: readonly string[],
  signal: AbortSignal,
): Promise<Diagnosis> {
  // Controllers name what they make after its owner.
  const isOurs = (name = ''): boolean => names.some((own) => name === own || name.startsWith(`${own}-`));
  const unready = pods.filter((pod) => !isPodReady(pod) && pod.status?.phase !== 'Succeeded');
  const pod = unready.find(({ metadata }) => isOurs(metadata?.name)) ?? unready[0];
  const { items } = await client.json<CoreV1EventList>('/api/v1/events?fieldSelector=type%3DWarning', {
    signal,
  });
  const event = items.findLast(({ involvedObject }) =>
    pod
      ? involvedObject.uid === pod.metadata?.uid
      : involvedObject.kind !== 'Pod' && isOurs(involvedObject.name),
  );
  const details = event ? [`Last warning: ${event.message}`] : [];
  if (!pod) return { cause: '', details };
  const { reason, container } = podTrouble(pod);
  if (container) {
    const path = `/api/v1/namespaces/${pod.metadata?.namespace}/pods/${pod.metadata?.name}/log`;
    // A container that is being restarted has no log to give.
    const log = await client.text(`${path}?container=${container}&${LOG_QUERY}`, { signal }).catch(() => '');
    if (log.trim()) details.push(`Last output: ${printable(log.trim())}`);
  }
  return { cause: ` Pod ${podName(pod)}: ${reason}.`, details };
}
