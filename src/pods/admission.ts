import { NodebenchError } from '../base/errors.js';
import { secretHider } from '../base/secret-hider.js';
import type { PodPlan } from '../experiment/experiment.js';
import type { KubeObject } from '../job/manifests.js';
import { ApiError, type ApiRequest } from '../kube/client.js';
import type { ClusterAccess } from './bench-node.js';
import { ownObject, podObject, withServerAddress, type PodNode } from './pod-spec.js';

const INVALID = [400, 422];

type Namespace = Pick<ClusterAccess, 'client' | 'namespace'>;

/** Workloads' ConfigMaps and Secrets, each once. */
export async function createObjects(
  place: Namespace,
  objects: readonly KubeObject[],
  signal: AbortSignal,
): Promise<void> {
  for (const object of new Map(
    objects.map((each) => [`${each.kind}/${each.metadata.name}`, each]),
  ).values()) {
    const what = `${object.kind} ${object.metadata.name.replace(/^nodebench-[\da-f]+-/, '')}`;
    // One who may create a Secret and not sweep it up would leave it behind.
    if (object.kind === 'Secret') {
      const path = `secrets?dryRun=All&fieldSelector=metadata.name%3D${object.metadata.name}`;
      await request(place, `to let this user delete ${what} afterwards`, path, { method: 'DELETE', signal });
    }
    const path = `${object.kind.toLowerCase()}s?fieldValidation=Strict`;
    await request(place, what, path, { method: 'POST', body: ownObject(object), signal });
  }
}

/** Takes the pod through validation, admission policies and quotas, and stores nothing. */
export function validatePod(
  place: Namespace,
  pod: PodPlan,
  node: PodNode,
  signal: AbortSignal,
): Promise<void> {
  const body = podObject(withServerAddress(pod, '127.0.0.1'), 'pod-0', node);
  const path = 'pods?dryRun=All&fieldValidation=Strict';
  return request(place, `the pod of ${pod.name} in a dry run`, path, { method: 'POST', body, signal });
}

async function request(
  { client, namespace }: Namespace,
  what: string,
  path: string,
  sent: ApiRequest,
): Promise<void> {
  try {
    await client.text(`/api/v1/namespaces/${namespace}/${path}`, sent);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // An admission webhook may quote what it refuses.
    const reason = secretHider(sent.body)(error.message.replace(/^.*? with \d+: /, ''));
    const isInvalid = INVALID.includes(error.status);
    throw new NodebenchError(isInvalid ? 'input' : 'run', `The cluster refused ${what}: ${reason}`, {
      hint: isInvalid
        ? 'Correct the workload in the job.'
        : "Check the namespace's permissions, quotas and admission policies.",
    });
  }
}
