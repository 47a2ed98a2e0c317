import { randomBytes } from 'node:crypto';
import type { V1PodList } from '@kubernetes/client-node';
import { messageOf, NodebenchError } from '../../base/errors.js';
import { pollUntil } from '../../base/waiting.js';
import type { ProviderOptions } from '../../experiment/target.js';
import type { KubeconfigTarget } from '../../job/targets/kubeconfig.js';
import { ApiError, type KubeClient } from '../../kube/client.js';
import { journalResource } from '../journal.js';
import { OWNER_LABELS } from '../../pods/pod-spec.js';
import { holdLease } from './lease.js';

const POLL_MS = 200;
const OURS = `labelSelector=${encodeURIComponent(
  Object.entries(OWNER_LABELS)
    .map((label) => label.join('='))
    .join(),
)}`;

/** A namespace that holds nothing of nodebench's when opened, and nothing when closed. */
export interface Workspace {
  namespace: string;
  close(): Promise<void>;
}

export async function openWorkspace(
  client: KubeClient,
  options: ProviderOptions<KubeconfigTarget>,
): Promise<Workspace> {
  const { namespace: named } = options.target;
  const namespace = named ?? `nodebench-${randomBytes(4).toString('hex')}`;
  const sweep = (): Promise<void> => removeOurObjects(client, namespace, options.timeouts.podMs);
  const giveBack = await (named ? holdLease(client, namespace) : createNamespace(client, options, namespace));
  // A killed run may have left some.
  if (named) await sweep().catch((error: unknown) => giveBack().then(() => Promise.reject(error)));
  return {
    namespace,
    async close() {
      try {
        await sweep().finally(giveBack);
      } catch (cause) {
        throw new NodebenchError('run', `Could not clean up namespace ${namespace}: ${messageOf(cause)}`, {
          hint: named
            ? 'The next run there removes what is left.'
            : `Finish with: kubectl delete namespace ${namespace}`,
          cause,
        });
      }
    },
  };
}

async function createNamespace(
  client: KubeClient,
  options: ProviderOptions<KubeconfigTarget>,
  namespace: string,
): Promise<() => Promise<void>> {
  const { path, context } = options.target;
  // A pod's journal would vanish with the pod.
  const entry =
    path && context
      ? await journalResource({
          kind: 'namespace',
          description: `${namespace} in context ${context}`,
          remove: { kubeconfig: options.resolvePath(path), context, namespace },
        })
      : undefined;
  const body = { metadata: { name: namespace, labels: OWNER_LABELS } };
  await client.text('/api/v1/namespaces', { method: 'POST', body });
  return async () => {
    await client.remove(`/api/v1/namespaces/${namespace}`);
    await entry?.forget();
  };
}

// Not left to the namespace controller, which takes its time and which some clusters lack.
async function removeOurObjects(client: KubeClient, namespace: string, timeoutMs: number): Promise<void> {
  const collection = (kind: string): string => `/api/v1/namespaces/${namespace}/${kind}?${OURS}`;
  await Promise.all(['pods', 'configmaps'].map((kind) => client.remove(collection(kind))));
  // A user who may not delete Secrets was stopped by the dry run, before creating any.
  await client.remove(collection('secrets')).catch((error: unknown) => {
    if (!(error instanceof ApiError && error.status === 403)) throw error;
  });
  await pollUntil(
    { what: `our pods in ${namespace} to go`, timeoutMs, intervalMs: POLL_MS },
    async () => (await client.json<V1PodList>(collection('pods'))).items.length === 0,
  );
}
