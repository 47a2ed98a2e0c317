import { readFile } from 'node:fs/promises';
import { PassThrough } from 'node:stream';
import type { V1Pod } from '@kubernetes/client-node';
import { NodebenchError } from '../base/errors.js';
import { DeadlineError, pollUntil, withDeadline } from '../base/waiting.js';
import type { PodPlan } from '../experiment/experiment.js';
import { ApiError, type Attachment, type KubeClient } from '../kube/client.js';
import { PodWatch } from '../kube/pod-watch.js';
import { TrialFault, unlessStalled, type HeldPod } from './bench-node.js';
import type { ContainerWatcher, PodIdentity } from './container-watcher.js';
import { isReady } from './components.js';
import { parseProbeRecord, type PlacementRecord } from './probe-record.js';
import { initContainersOf, podObject, probeConfigMap, type PodNode } from './pod-spec.js';
import { faultOf } from './pod-status.js';
import { ProbeSession } from './probe-session.js';

const ATTACH_RETRY_MS = 25;
const LOG_RETRY_MS = 100;
const LOG_HEAD_BYTES = 16_384;
const STATUS_DELAY_MS = 10_000;

export interface PodsOptions {
  client: KubeClient;
  namespace: string;
  timeoutMs: number;
  watcher?: ContainerWatcher;
}

/** Starts and removes trial pods on any Kubernetes node. */
export class Pods {
  readonly #options: PodsOptions;
  readonly #watch: PodWatch;
  readonly #path: string;
  #live: PodIdentity[] = [];
  #attachments: Attachment[] = [];
  #count = 0;

  constructor(options: PodsOptions) {
    this.#options = options;
    this.#watch = new PodWatch(options.client, options.namespace);
    this.#path = `/api/v1/namespaces/${options.namespace}`;
  }

  /** The probe is needed only for images that the node pulls: those that we load hold it. */
  async open(probePath?: string): Promise<void> {
    if (probePath) {
      const body = probeConfigMap(await readFile(probePath));
      await this.#options.client.text(`${this.#path}/configmaps`, { method: 'POST', body });
    }
    await this.#watch.start();
  }

  async launch(plan: PodPlan, node: PodNode, signal: AbortSignal): Promise<HeldPod> {
    const { watcher } = this.#options;
    const { reconnects } = this.#watch;
    const requestedAtMs = performance.now();
    const pod = await this.#create(podObject(plan, `pod-${++this.#count}`, node), signal);
    const held: HeldPod = {
      plan,
      name: pod.name,
      probes: {},
      requestedAtMs,
      explainSilence: (explaining) => this.#explainSilence(pod, explaining),
      address: (waiting) =>
        this.#unlessFaulty(pod, waiting, (until) =>
          this.#watch.until(pod.name, (seen) => seen.pod?.status?.podIP, until),
        ),
      reported: (waiting) => this.#unlessFaulty(pod, waiting, (until) => this.#running(pod, until)),
      ready: (waiting) =>
        this.#watch.until(pod.name, (seen) => (seen.pod && isReady(seen.pod)) || undefined, waiting),
      readPodCpu: watcher && (() => watcher.readPodCpu(pod)),
    };
    const inits = initContainersOf(plan.spec);
    const containers = Object.keys(plan.probed).filter((container) => !inits.includes(container));
    await this.#unlessFaulty(pod, signal, async (waiting) => {
      if (watcher && containers.length > 0) await watcher.probeStarted(pod, waiting);
      else held.runningAtMs = await this.#running(pod, waiting);
      for (const container of containers) {
        const keepsTail = container !== plan.program?.container || plan.program.lasts === true;
        held.probes[container] = await this.#attach(pod, container, keepsTail, waiting);
      }
      for (const container of inits)
        (held.initPlacements ??= {})[container] = await this.#readPlacement(pod, container, waiting);
    });
    if (containers.length > 0 || this.#watch.reconnects === reconnects) return held;
    throw new TrialFault('invalid', 'node', 'the watch on pods dropped, so a start may have been seen late');
  }

  /** Pods that do not go in time are waited for again by the next call. */
  async removeAll(signal: AbortSignal): Promise<void> {
    const { client, watcher, timeoutMs } = this.#options;
    const pods = this.#live;
    const deadline = { what: "the last trial's containers to go", timeoutMs, signal };
    for (const attachment of this.#attachments.splice(0)) attachment.close();
    // A forced delete returns before the containers are gone, so it needs the node's word that they are.
    const query = watcher ? '?gracePeriodSeconds=0' : '';
    try {
      // Before the delete, which would set the kubelet to the same work.
      if (watcher) await withDeadline(deadline, (waiting) => watcher.stopProbes(pods, waiting));
    } finally {
      await Promise.all(
        pods.map(({ name }) => client.remove(`${this.#path}/pods/${name}${query}`, { signal })),
      );
    }
    await withDeadline(deadline, async (waiting) => {
      if (watcher) return watcher.containersGone(pods, waiting);
      for (const { name } of pods)
        await this.#watch.until(name, ({ pod }) => (pod ? undefined : true), waiting);
    });
    this.#live = [];
  }

  settle(signal: AbortSignal): Promise<void> {
    return unlessStalled(
      { what: 'the kubelet to finish with earlier pods', timeoutMs: this.#options.timeoutMs, signal },
      async (waiting) => this.#options.watcher?.kubeletDone(waiting),
    );
  }

  close(): void {
    for (const attachment of this.#attachments) attachment.close();
    this.#watch.stop();
  }

  async #create(body: V1Pod, signal: AbortSignal): Promise<PodIdentity> {
    const { metadata } = await this.#options.client.json<V1Pod>(`${this.#path}/pods`, {
      method: 'POST',
      body,
      signal,
    });
    const pod = { name: body.metadata!.name!, uid: metadata?.uid ?? '' };
    this.#live.push(pod);
    return pod;
  }

  #running({ name }: PodIdentity, signal: AbortSignal): Promise<number> {
    return this.#watch.until(
      name,
      ({ pod, seenAtMs }) => (pod?.status?.phase === 'Running' ? seenAtMs : undefined),
      signal,
    );
  }

  #fault({ name }: PodIdentity, signal: AbortSignal): Promise<TrialFault> {
    return this.#watch.until(name, ({ pod }) => pod && faultOf(pod), signal);
  }

  #unlessFaulty<T>(
    pod: PodIdentity,
    signal: AbortSignal,
    start: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    return unlessStalled(
      { what: 'the pod to start', timeoutMs: this.#options.timeoutMs, signal },
      (waiting) =>
        Promise.race([start(waiting), this.#fault(pod, waiting).then((fault) => Promise.reject(fault))]),
    );
  }

  #attach(
    { name }: PodIdentity,
    container: string,
    keepsTail: boolean,
    signal: AbortSignal,
  ): Promise<ProbeSession> {
    const { client, namespace, timeoutMs } = this.#options;
    return pollUntil(
      { what: 'the pod to accept an attach', timeoutMs, intervalMs: ATTACH_RETRY_MS, signal },
      async () => {
        const stdin = new PassThrough();
        const probe = new ProbeSession((command) => stdin.write(command), { keepsTail });
        const attachment = await client
          .attach({ namespace, pod: name, name: container }, { stdin, stdout: probe.receiver })
          .catch(() => undefined);
        if (!attachment) return undefined;
        this.#attachments.push(attachment);
        void attachment.closed.then(() => probe.end());
        // The API server accepts the connection before it asks the kubelet, so only an answer proves it.
        return probe.askPlacement().then(
          () => probe,
          () => undefined,
        );
      },
    );
  }

  /** An init container is over before anyone could attach, so its probe leaves the record in its log. */
  #readPlacement({ name }: PodIdentity, container: string, signal: AbortSignal): Promise<PlacementRecord> {
    const { client, timeoutMs } = this.#options;
    const path = `${this.#path}/pods/${name}/log?container=${container}&limitBytes=${LOG_HEAD_BYTES}`;
    return pollUntil(
      { what: `the log of container ${container}`, timeoutMs, intervalMs: LOG_RETRY_MS, signal },
      async () => {
        const log = await client.text(path, { signal }).catch((error: unknown) => {
          if (!(error instanceof ApiError && error.status === 403)) return '';
          throw new NodebenchError(
            'run',
            'The cluster does not let this user get pods/log, which an init container needs.',
          );
        });
        return log
          .split('\n')
          .map(parseProbeRecord)
          .find((record) => record?.kind === 'placement');
      },
    );
  }

  async #explainSilence(pod: PodIdentity, signal: AbortSignal): Promise<TrialFault> {
    try {
      return await withDeadline({ what: "the pod's status", timeoutMs: STATUS_DELAY_MS, signal }, (waiting) =>
        this.#fault(pod, waiting),
      );
    } catch (error) {
      if (!(error instanceof DeadlineError)) throw error;
      return new TrialFault('failed', 'node', 'the connection to the pod dropped');
    }
  }
}
