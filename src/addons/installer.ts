import { isDeepStrictEqual } from 'node:util';
import type { V1CustomResourceDefinitionSpec, V1Node, V1Pod, V1PodList } from '@kubernetes/client-node';
import { formatDuration } from '../base/duration.js';
import { NodebenchError } from '../base/errors.js';
import { DeadlineError, pollUntil } from '../base/waiting.js';
import type { ClusterAccess } from '../pods/bench-node.js';
import type { Addon, AddonSet } from '../experiment/addon.js';
import { diagnose } from './diagnosis.js';
import { describeObject, groupKindOf, type Manifest } from '../job/manifests.js';
import { ClusterObjects, type Applied } from './objects.js';
import { CRD, isFoundation } from './order.js';
import { makesPods } from './pod-templates.js';
import { podName, shortfallOf, type LiveObject, type Shortfall } from './readiness.js';
import { secretHider } from '../base/secret-hider.js';

const POLL_MS = 100;

export interface InstallerOptions {
  cluster: Pick<ClusterAccess, 'client' | 'namespace' | 'nodeName'>;
  /** For an object or a pod to go away, and for the cluster to digest a namespace or CRD. */
  timeoutMs: number;
  /** Whether a controller gives each namespace the account that its pods need. */
  hasControllers: boolean;
}

/** Puts one variant's add-ons on a cluster that runs nothing else but trials, and takes them off again. */
export class Installer {
  readonly #options: InstallerOptions;
  readonly #objects: ClusterObjects;
  #applied: Applied[] = [];

  constructor(options: InstallerOptions) {
    this.#options = options;
    this.#objects = new ClusterObjects(options.cluster.client);
  }

  /** Resolves once pods can be created. */
  async awaitControllers(signal: AbortSignal): Promise<void> {
    for (const name of [this.#options.cluster.namespace, 'default', 'kube-system'])
      await this.#awaitAccount(name, signal);
  }

  /** Finds a wrong object before the first trial. Custom resources must wait for their CRD, and are checked when applied. */
  async validate(manifests: readonly Manifest[], signal: AbortSignal): Promise<void> {
    const customKinds = new Set<string>();
    for (const manifest of manifests) {
      const groupKind = groupKindOf(manifest.object);
      if (!customKinds.has(groupKind)) await this.#objects.dryRun(manifest, signal);
      if (groupKind !== CRD) continue;
      const { names, group } = manifest.object.spec as V1CustomResourceDefinitionSpec;
      customKinds.add(`${names.kind}.${group}`);
    }
  }

  /** Resolves once every add-on is ready. */
  async install({ addons, manifests }: AddonSet, signal: AbortSignal): Promise<void> {
    for (const manifest of manifests) {
      if (this.#appliedAs(manifest)) continue;
      this.#applied.push(await this.#objects.apply(manifest, signal));
      await this.#awaitUsable(manifest, signal);
    }
    for (const addon of addons) await this.#awaitReady(addon, manifests, signal);
  }

  /**
   * Resolves once no pod of an add-on is left. Only the namespaces and CRDs that `next` has unchanged stay, so that
   * no variant finds an object in the state that an earlier one left it in.
   */
  async takeDown(next: readonly Manifest[], signal: AbortSignal): Promise<void> {
    const going = this.#applied.filter(
      ({ object }) => !isFoundation(object) || !next.some((kept) => isDeepStrictEqual(kept.object, object)),
    );
    for (const applied of going.toReversed()) {
      await this.#objects.remove(applied, signal);
      this.#applied = this.#applied.filter((each) => each !== applied);
      // A namespace takes seconds to go, so those go side by side.
      if (!isFoundation(applied.object)) await this.#awaitGone(applied, signal);
      // Pods that are shutting down may still need their account and its rights.
      if (applied === going.find(({ object }) => makesPods(object))) await this.#awaitNoPods(signal);
    }
    for (const applied of going.filter(({ object }) => isFoundation(object)))
      await this.#awaitGone(applied, signal);
  }

  /** Every pod but the trials'. */
  async pods(signal: AbortSignal): Promise<V1Pod[]> {
    const { client, namespace } = this.#options.cluster;
    const path = `/api/v1/pods?fieldSelector=metadata.namespace!%3D${namespace}`;
    return (await client.json<V1PodList>(path, { signal })).items;
  }

  #appliedAs({ object }: Manifest): Applied | undefined {
    return this.#applied.find((applied) => isDeepStrictEqual(applied.object, object));
  }

  async #awaitUsable({ object }: Manifest, signal: AbortSignal): Promise<void> {
    if (groupKindOf(object) === 'Namespace') return this.#awaitAccount(object.metadata.name, signal);
    if (groupKindOf(object) !== CRD) return;
    const { group, names, versions } = object.spec as V1CustomResourceDefinitionSpec;
    for (const { name } of versions.filter(({ served }) => served)) {
      await this.#until(`the API server to serve ${describeObject(object)}`, signal, () =>
        this.#objects.resourceOf(`${group}/${name}`, names.kind, signal),
      );
    }
  }

  async #awaitAccount(namespace: string, signal: AbortSignal): Promise<void> {
    if (!this.#options.hasControllers) return;
    await this.#until(`the controller manager to set up namespace ${namespace}`, signal, () =>
      this.#objects.find(`/api/v1/namespaces/${namespace}/serviceaccounts/default`, signal),
    );
  }

  async #awaitGone({ object, path, adopted }: Applied, signal: AbortSignal): Promise<void> {
    if (adopted) return;
    await this.#until(
      `${describeObject(object)} of an add-on to go`,
      signal,
      async () => !(await this.#objects.find(path, signal)),
    );
  }

  async #awaitNoPods(signal: AbortSignal): Promise<void> {
    const [first] = await this.pods(signal);
    if (!first) return;
    const what = `the add-ons' pods, such as ${podName(first)}, to go`;
    await this.#until(what, signal, async () => (await this.pods(signal)).length === 0);
  }

  async #awaitReady(addon: Addon, all: readonly Manifest[], signal: AbortSignal): Promise<void> {
    const { name, version, timeoutMs, manifests } = addon;
    const pending = manifests.map((manifest) => this.#appliedAs(manifest)!);
    let shortfall: Shortfall | undefined = { problem: 'the API server was slow to answer' };
    try {
      await pollUntil({ what: name, timeoutMs, intervalMs: POLL_MS, signal }, async () => {
        shortfall =
          (await this.#firstShortfall(pending, signal)) ?? (await this.#missingResource(addon, signal));
        return !shortfall || shortfall.final;
      });
    } catch (error) {
      if (!(error instanceof DeadlineError)) throw error;
    }
    if (!shortfall) return;
    const names = manifests.map(({ object }) => object.metadata.name);
    const { cause, details } = await diagnose(
      this.#options.cluster.client,
      await this.pods(signal),
      names,
      signal,
    );
    const outcome = shortfall.final
      ? 'cannot become ready'
      : `was not ready after ${formatDuration(timeoutMs)}`;
    const advice = shortfall.final
      ? 'Correct the add-on.'
      : 'Correct the add-on, or raise its `timeout` if it is only slow.';
    throw new NodebenchError(
      'run',
      `Add-on ${name} (${version}) ${outcome}: ${secretHider(all)(`${shortfall.problem}.${cause}`)}`,
      {
        hint: [...details.map((line) => secretHider(all)(line)), advice].join('\n'),
      },
    );
  }

  /** Drops from `pending` what has become ready. */
  async #firstShortfall(pending: Applied[], signal: AbortSignal): Promise<Shortfall | undefined> {
    for (; pending[0]; pending.shift()) {
      const { object, path } = pending[0];
      const live = await this.#objects.find<LiveObject>(path, signal);
      const shortfall = live
        ? shortfallOf(live)
        : { problem: 'was deleted before it was seen ready', final: true };
      if (shortfall) return { ...shortfall, problem: `${describeObject(object)} ${shortfall.problem}` };
    }
    return undefined;
  }

  async #missingResource({ advertises }: Addon, signal: AbortSignal): Promise<Shortfall | undefined> {
    if (advertises.length === 0) return undefined;
    const node = await this.#objects.find<V1Node>(`/api/v1/nodes/${this.#options.cluster.nodeName}`, signal);
    const missing = advertises.find((resource) => (node?.status?.allocatable?.[resource] ?? '0') === '0');
    return missing ? { problem: `the node offers no ${missing}` } : undefined;
  }

  #until(what: string, signal: AbortSignal, attempt: () => Promise<unknown>): Promise<unknown> {
    return pollUntil({ what, timeoutMs: this.#options.timeoutMs, intervalMs: POLL_MS, signal }, attempt);
  }
}
