import type { V1Node, V1NodeList, V1PodList } from '@kubernetes/client-node';
import { parse } from 'yaml';
import { NodebenchError } from '../../base/errors.js';
import { mergeRecords } from '../../base/record.js';
import { pollUntil } from '../../base/waiting.js';
import { fatalLine } from '../../cluster/fatal-line.js';
import { parseNodeUsage, type NodeUsage } from '../../cluster/cgroup-figures.js';
import type { Kubelet } from '../../experiment/experiment.js';
import { runOrThrow, type CommandOptions } from '../../host/host.js';
import { shellQuote } from '../../host/quote.js';
import type { KubeletSettings } from '../../job/kubelet-settings.js';
import type { KubeClient } from '../../kube/client.js';
import { isReady } from '../../pods/components.js';
import { readKubeletConfig } from '../../pods/configz.js';
import type { KindCluster } from './cluster.js';
import * as scripts from './node-scripts.js';

const POLL_MS = 250;

export interface KindNodeOptions {
  shell: KindCluster['node'];
  client: KubeClient;
  reservedCpus: string;
  timeoutMs: number;
}

/** Switches variants inside a kind node, whose control plane keeps running meanwhile. */
export class KindNode {
  readonly object: V1Node;
  readonly name: string;
  readonly #options: KindNodeOptions;
  #baseConfig: KubeletSettings = {};
  #log = '';

  static async prepare(options: KindNodeOptions, signal: AbortSignal): Promise<KindNode> {
    const { items } = await options.client.json<V1NodeList>('/api/v1/nodes', { signal });
    if (items.length !== 1)
      throw new NodebenchError(
        'run',
        `The kind cluster has ${items.length} nodes; they would share CPUs, so it must have one.`,
      );
    const node = new KindNode(items[0]!, options);
    await node.#removeDns(signal);
    await node.#run(scripts.PREPARE, 'preparing the node');
    node.#baseConfig = parse(
      await node.#run(`cat ${scripts.KUBELET_CONFIG}`, "reading the kubelet's settings"),
    ) as KubeletSettings;
    return node;
  }

  private constructor(object: V1Node, options: KindNodeOptions) {
    this.object = object;
    this.name = object.metadata?.name ?? '';
    this.#options = options;
  }

  /** Starts a kubelet with no checkpoint, and resolves with its effective configuration. */
  async restartKubelet(
    program: string,
    { config: settings = {}, args = [], env = {} }: Partial<Kubelet>,
    signal: AbortSignal,
  ): Promise<KubeletSettings> {
    const { client, reservedCpus, timeoutMs } = this.#options;
    // kind drops the kubelet's default memory threshold, which planning counts on.
    const threshold = settings.evictionHard ? {} : { evictionHard: { 'memory.available': '100Mi' } };
    const input = JSON.stringify(mergeRecords(this.#baseConfig, { ...threshold, ...settings }));
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const launcher = [shellQuote(variables), shellQuote(args)];
    await this.#run(scripts.RESTART_KUBELET, 'restarting the kubelet', [program, ...launcher], {
      input,
      signal,
    });
    const readIfReady = async (): Promise<KubeletSettings | false> =>
      isReady(await client.json<V1Node>(`/api/v1/nodes/${this.name}`, { signal })) &&
      readKubeletConfig(client, this.name, signal);
    const config = await pollUntil(
      { what: 'the kubelet to be ready', timeoutMs, intervalMs: POLL_MS, signal },
      async () => (await this.requireKubelet()) && readIfReady().catch(() => undefined),
    );
    await this.#run(scripts.CONFINE, "keeping the node's daemons on the reserved CPUs", [reservedCpus], {
      signal,
    });
    return config;
  }

  /** Throws the kubelet's last words if it has ended. False while it is still starting. */
  async requireKubelet(): Promise<boolean> {
    const state = (await this.#run(scripts.KUBELET_STATE, 'asking after the kubelet')).trim();
    if (state !== 'ended') return state === 'started';
    throw new NodebenchError('run', `kubelet ended unexpectedly: ${fatalLine(await this.#readLog())}`, {
      hint: "If it names a setting, correct that under the variant's `kubelet`.",
    });
  }

  async takeLogs(): Promise<Record<string, string>> {
    const kubelet = await this.#readLog();
    this.#log = '';
    return kubelet ? { kubelet } : {};
  }

  async readUsage(): Promise<NodeUsage> {
    return parseNodeUsage(await this.#run(scripts.DAEMON_USAGE, "reading the daemons' usage"));
  }

  async #readLog(): Promise<string> {
    // A node that is gone has no log left, and that must not hide why it went.
    this.#log += await this.#run(scripts.KUBELET_LOG, "reading the kubelet's log").catch(() => '');
    return this.#log;
  }

  // Its requests would leave a node of two CPUs no room for a one-CPU pod.
  async #removeDns(signal: AbortSignal): Promise<void> {
    const { client, timeoutMs } = this.#options;
    await client.remove('/apis/apps/v1/namespaces/kube-system/deployments/coredns', { signal });
    const pods = '/api/v1/namespaces/kube-system/pods?labelSelector=k8s-app%3Dkube-dns';
    await pollUntil(
      { what: "the cluster's DNS pods to go", timeoutMs, intervalMs: POLL_MS, signal },
      async () => (await client.json<V1PodList>(pods, { signal })).items.length === 0,
    );
  }

  #run(
    script: string,
    doing: string,
    args: readonly string[] = [],
    options: CommandOptions = {},
  ): Promise<string> {
    const { shell, timeoutMs } = this.#options;
    return runOrThrow(shell, ['sh', '-ec', script, 'sh', ...args], doing, { timeoutMs, ...options });
  }
}
