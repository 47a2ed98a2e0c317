import type { V1APIResource, V1APIResourceList } from '@kubernetes/client-node';
import { ApiError, type KubeClient } from '../kube/client.js';
import { manifestError, type Manifest } from '../job/manifests.js';
import { secretHider } from '../base/secret-hider.js';

const APPLY_QUERY = '?fieldManager=nodebench&force=true&fieldValidation=Strict';

export interface Applied extends Manifest {
  path: string;
  /** The cluster had it already, as it has the namespace kube-system. */
  adopted: boolean;
}

/** Applies, reads and removes objects of any kind that the API server knows. */
export class ClusterObjects {
  readonly #client: KubeClient;

  constructor(client: KubeClient) {
    this.#client = client;
  }

  /** Undefined when there is no such thing. */
  async find<T>(path: string, signal: AbortSignal): Promise<T | undefined> {
    try {
      return await this.#client.json<T>(path, { signal });
    } catch (error) {
      if (error instanceof ApiError && error.status === 404) return undefined;
      throw error;
    }
  }

  async resourceOf(
    apiVersion: string,
    kind: string,
    signal: AbortSignal,
  ): Promise<V1APIResource | undefined> {
    const list = await this.find<V1APIResourceList>(groupPath(apiVersion), signal);
    return list?.resources.find((resource) => resource.kind === kind && !resource.name.includes('/'));
  }

  async apply(manifest: Manifest, signal: AbortSignal): Promise<Applied> {
    const { path, body } = await this.#locate(manifest, manifest.object.metadata.namespace, signal);
    const adopted = (await this.find(path, signal)) !== undefined;
    await this.#patch(path + APPLY_QUERY, body, signal).catch((error: unknown) => {
      throw explained(manifest, error);
    });
    return { ...manifest, path, adopted };
  }

  /** Has the API server check an object without storing it, in a namespace that exists already. */
  async dryRun(manifest: Manifest, signal: AbortSignal): Promise<void> {
    const { path, body } = await this.#locate(manifest, 'default', signal);
    await this.#patch(`${path}${APPLY_QUERY}&dryRun=All`, body, signal).catch((error: unknown) => {
      // Admission forbids a pod whose account or class is not there yet.
      if (!(error instanceof ApiError && error.status === 403)) throw explained(manifest, error);
    });
  }

  /** An adopted object stays, and loses only the fields that were applied to it. */
  async remove({ object, path, adopted }: Applied, signal: AbortSignal): Promise<void> {
    if (!adopted) return this.#client.remove(`${path}?propagationPolicy=Background`, { signal });
    const { apiVersion, kind, metadata } = object;
    await this.#patch(path + APPLY_QUERY, { apiVersion, kind, metadata: { name: metadata.name } }, signal);
  }

  async #locate(
    manifest: Manifest,
    wanted: string | null | undefined,
    signal: AbortSignal,
  ): Promise<{ path: string; body: object }> {
    const { apiVersion, kind, metadata } = manifest.object;
    const resource = await this.resourceOf(apiVersion, kind, signal);
    if (!resource) {
      const hint = "Check apiVersion and kind. For a custom resource, add its CRD to the add-on's manifests.";
      throw manifestError(manifest, `is of a kind that the cluster does not have in ${apiVersion}.`, hint);
    }
    const namespace = resource.namespaced ? wanted || 'default' : undefined;
    const parts = [...(namespace ? ['namespaces', namespace] : []), resource.name, metadata.name];
    return {
      path: [groupPath(apiVersion), ...parts.map(encodeURIComponent)].join('/'),
      body: { ...manifest.object, metadata: { ...metadata, namespace } },
    };
  }

  #patch(path: string, body: object, signal: AbortSignal): Promise<string> {
    const contentType = 'application/apply-patch+yaml';
    return this.#client.text(path, { method: 'PATCH', contentType, body, signal });
  }
}

function explained(manifest: Manifest, error: unknown): unknown {
  if (!(error instanceof ApiError)) return error;
  const reason = secretHider([manifest])(error.message.replace(/^.*? with \d{3}: /, ''));
  return manifestError(manifest, `is refused by the cluster: ${reason}`, 'Correct the manifest.');
}

function groupPath(apiVersion: string): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
}
