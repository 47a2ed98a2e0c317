import { NodebenchError } from '../base/errors.js';
import { ApiError, type ApiRequest, type KubeClient } from '../kube/client.js';
import { secretHider } from '../workload/hide-secrets.js';
import type { WorkloadObject } from '../workload/objects.js';
import { objectManifest, type NamedObject } from './workload-objects.js';

const INVALID = [400, 422];
const COLLECTIONS = { ConfigMap: 'configmaps', Secret: 'secrets' };

/** Workloads' ConfigMaps and Secrets in one namespace, and dry runs there. */
export class ObjectStore {
  readonly #client: KubeClient;
  readonly #path: string;
  readonly #names = new Map<WorkloadObject, string>();
  readonly #created = new Set<WorkloadObject>();
  readonly #accepted = new Set<string>();

  constructor(client: KubeClient, namespace: string) {
    this.#client = client;
    this.#path = `/api/v1/namespaces/${namespace}`;
  }

  named(objects: readonly WorkloadObject[] = []): NamedObject[] {
    return objects.map((object) => {
      if (!this.#names.has(object))
        this.#names.set(object, `nodebench-${this.#names.size + 1}-${object.name}`);
      return { object, name: this.#names.get(object)! };
    });
  }

  /** Creates those that are not there yet. */
  async create(objects: readonly NamedObject[], signal: AbortSignal): Promise<void> {
    for (const named of objects.filter(({ object }) => !this.#created.has(object))) {
      await this.#send(named, '', signal);
      this.#created.add(named.object);
    }
  }

  async validate(objects: readonly NamedObject[], signal: AbortSignal): Promise<void> {
    for (const named of objects.filter(({ name }) => !this.#accepted.has(name))) {
      // One who may create a Secret and not sweep it up would leave it behind.
      if (named.object.kind === 'Secret') {
        const what = `to let this user delete Secret ${named.object.name} afterwards`;
        const path = `secrets?dryRun=All&fieldSelector=metadata.name%3D${named.name}`;
        await this.#request(what, path, { method: 'DELETE', signal });
      }
      await this.#send(named, '?dryRun=All&fieldValidation=Strict', signal);
      this.#accepted.add(named.name);
    }
  }

  /** Takes the pod through validation, admission policies and quotas, and stores nothing. */
  async validatePod(what: string, body: object, signal: AbortSignal): Promise<void> {
    const key = JSON.stringify(body);
    if (this.#accepted.has(key)) return;
    const path = 'pods?dryRun=All&fieldValidation=Strict';
    await this.#request(`${what} in a dry run`, path, { method: 'POST', body, signal });
    this.#accepted.add(key);
  }

  #send(named: NamedObject, query: string, signal: AbortSignal): Promise<void> {
    const { kind, name } = named.object;
    return this.#request(
      `${kind} ${name}${query && ' in a dry run'}`,
      COLLECTIONS[kind] + query,
      { method: 'POST', body: objectManifest(named), signal },
      [named.object],
    );
  }

  async #request(
    what: string,
    path: string,
    request: ApiRequest,
    sent: readonly WorkloadObject[] = [],
  ): Promise<void> {
    try {
      await this.#client.text(`${this.#path}/${path}`, request);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      // An admission webhook may quote what it refuses.
      const reason = secretHider(sent)(error.message.replace(/^.*? with \d+: /, ''));
      const isInvalid = INVALID.includes(error.status);
      throw new NodebenchError(isInvalid ? 'input' : 'run', `The cluster refused ${what}: ${reason}`, {
        hint: isInvalid
          ? 'Correct the workload in the job.'
          : "Check the namespace's permissions, quotas and admission policies.",
      });
    }
  }
}
