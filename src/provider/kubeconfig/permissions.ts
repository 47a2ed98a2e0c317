import type { V1SelfSubjectAccessReview } from '@kubernetes/client-node';
import { NodebenchError } from '../../base/errors.js';
import type { KubeClient } from '../../kube/client.js';

export interface Need {
  verbs: string[];
  /** With any subresource, as RBAC rules write it. */
  resource: string;
  group?: string;
  namespace?: string | undefined;
  name?: string;
}

/** What a run does in the namespace, or in one of its own when none is named. */
export function namespaceNeeds(namespace: string | undefined): Need[] {
  return [
    { resource: 'pods', verbs: ['create', 'list', 'watch', 'delete', 'deletecollection'], namespace },
    { resource: 'pods/attach', verbs: ['get', 'create'], namespace },
    { resource: 'configmaps', verbs: ['create', 'deletecollection'], namespace },
    namespace
      ? {
          resource: 'leases',
          group: 'coordination.k8s.io',
          verbs: ['create', 'get', 'patch', 'delete'],
          namespace,
        }
      : { resource: 'namespaces', verbs: ['create', 'delete'] },
  ];
}

/** Asks first, since a run that may create but not delete would leave things behind. Reviews are not stored. */
export async function requirePermissions(
  client: KubeClient,
  needs: readonly Need[],
  signal: AbortSignal,
): Promise<void> {
  const refusals = await Promise.all(
    needs.map(async (need) => {
      const allowed = await Promise.all(need.verbs.map((verb) => isAllowed(client, verb, need, signal)));
      const denied = need.verbs.filter((_, index) => !allowed[index]);
      const place = need.namespace ? ` in namespace ${need.namespace}` : need.name ? ` of ${need.name}` : '';
      return denied.length > 0 ? [`${denied.join(', ')} ${need.resource}${place}`] : [];
    }),
  );
  if (refusals.flat().length === 0) return;
  throw new NodebenchError('run', `The cluster does not let this user: ${refusals.flat().join('; ')}.`, {
    hint: 'jobs/ci/rbac.yaml grants what a job with `namespace: nodebench` in its target needs.',
  });
}

async function isAllowed(
  client: KubeClient,
  verb: string,
  { resource: path, group, namespace, name }: Need,
  signal: AbortSignal,
): Promise<boolean> {
  const [resource, subresource] = path.split('/');
  const { status } = await client.json<V1SelfSubjectAccessReview>(
    '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
    {
      method: 'POST',
      body: { spec: { resourceAttributes: { verb, group, resource, subresource, namespace, name } } },
      signal,
    },
  );
  return status?.allowed ?? false;
}
