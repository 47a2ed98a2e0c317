import { isDeepStrictEqual } from 'node:util';
import { pollUntil } from '../base/waiting.js';
import { podsOf, type Experiment, type NodeConfig, type Variant } from '../experiment/experiment.js';
import type { BenchNode, ClusterAccess } from '../pods/bench-node.js';
import { readKubeletConfig } from '../pods/configz.js';
import { createObjects, validatePod } from '../pods/admission.js';
import type { Pods } from '../pods/pods.js';
import type { Component } from '../result/format.js';
import type { PodImages } from '../workload/prepare.js';
import type { Activation, Testbed, TestbedContext } from './testbed.js';

/** What differs between the embedded node, kind and an existing cluster. */
export interface ClusterDriver {
  access: Omit<ClusterAccess, 'nodeName' | 'settle'>;
  pods: Pods;
  components: Record<string, Component>;
  nodeOf(variant: Variant): { name: string; images: PodImages };
  /** Starts a kubelet that inherits nothing. Absent where the kubelets are not ours. */
  restartKubelet?(variant: Variant, signal: AbortSignal): Promise<void>;
  /** Throws the kubelet's last words, where nothing else watches it. */
  requireKubelet?(): Promise<unknown>;
  /** Undoes what a trial's pods left outside their containers. */
  afterPods?: (() => Promise<unknown>) | undefined;
  /** What each daemon has logged since the last call. */
  takeLogs?(): Promise<Record<string, string>>;
  close(): Promise<void>;
}

/** Has the cluster accept every pod and object first, so that none is refused hours into a run. */
export async function admitExperiment(
  driver: ClusterDriver,
  experiment: Experiment,
  signal: AbortSignal,
): Promise<void> {
  const objects = experiment.cases.flatMap(({ plans }) =>
    Object.values(plans).flatMap((plan) => plan.objects),
  );
  await createObjects(driver.access, objects, signal);
  const accepted = new Set<string>();
  for (const variant of experiment.variants) {
    for (const pod of podsOf(experiment, variant.name)) {
      const node = driver.nodeOf(variant);
      const key = JSON.stringify([node.name, pod.spec]);
      if (!accepted.has(key)) await validatePod(driver.access, pod, node, signal);
      accepted.add(key);
    }
  }
}

export class ClusterTestbed implements Testbed {
  readonly #driver: ClusterDriver;
  readonly #timeoutMs: number;
  #running: NodeConfig | undefined;
  /** The turn that last had the node, and what it gets when it comes back. */
  #turn: (Pick<Activation, 'round' | 'saveLog'> & { variant: string }) | undefined;
  #warm: BenchNode | undefined;

  constructor(driver: ClusterDriver, { timeouts }: TestbedContext) {
    this.#driver = driver;
    this.#timeoutMs = timeouts.nodeMs;
  }

  async activate(variant: Variant, { signal, round, reset, saveLog }: Activation): Promise<BenchNode> {
    const driver = this.#driver;
    const { access, pods, components } = driver;
    const node = driver.nodeOf(variant);
    const isCold = reset === true || !isDeepStrictEqual(this.#running, variant.node);
    if (!isCold && this.#turn?.round === round && this.#turn.variant === variant.name) return this.#warm!;
    await this.#saveLogs();
    this.#turn = { round, variant: variant.name, saveLog };
    if (isCold) await driver.restartKubelet?.(variant, signal);
    this.#running = variant.node;
    const deadline = { what: "the kubelet's /configz", timeoutMs: this.#timeoutMs, intervalMs: 50, signal };
    const kubeletConfig = await pollUntil(deadline, () =>
      readKubeletConfig(access.client, node.name, signal).catch(() => undefined),
    );
    this.#warm = {
      facts: { kubeletConfig, components, isCold: false },
      cluster: { ...access, nodeName: node.name, settle: (settling) => pods.settle(settling) },
      launch: (pod, starting) =>
        pods.launch(pod, node, starting).catch(async (error: unknown) => {
          await driver.requireKubelet?.();
          throw error;
        }),
      async clear(removing) {
        await pods.removeAll(removing);
        await driver.afterPods?.();
      },
    };
    return { ...this.#warm, facts: { ...this.#warm.facts, isCold } };
  }

  async close(): Promise<void> {
    // A full disk must not keep the node running, and the trials have said so already.
    await this.#saveLogs().catch(() => undefined);
    await this.#driver.close();
  }

  async #saveLogs(): Promise<void> {
    if (!this.#turn) return;
    for (const [daemon, text] of Object.entries((await this.#driver.takeLogs?.()) ?? {}))
      await this.#turn.saveLog(daemon, text);
  }
}
