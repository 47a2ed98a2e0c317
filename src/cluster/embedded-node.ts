import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseCpuList } from '../base/cpuset.js';
import { pollUntil, withDeadline } from '../base/waiting.js';
import type { Kubelet } from '../experiment/experiment.js';
import { runOrThrow, type Host, type LocalFile } from '../host/host.js';
import type { KubeClient } from '../kube/client.js';
import type { V1Node } from '@kubernetes/client-node';
import { CONTAINERD, requireKnownSettings, runtimeFiles, type RuntimeOptions } from './containerd.js';
import { controllerDaemon, type ControllerName } from './controllers.js';
import { createCredentials, kubeconfigFor } from './credentials.js';
import { apiServerDaemon, credentialFiles, ETCD, ETCD_PORT, KUBECONFIG_FILE } from './daemons.js';
import { awaitHang, beatFor } from './heartbeat.js';
import { KUBELET_CONFIG_FILE, kubeletConfiguration, kubeletDaemon } from './kubelet.js';
import { API_PORT, CONTAINERD_SOCKET, NODE_NAME, NODE_ROOT, nodeFile } from './layout.js';
import { provideFiles } from './node-files.js';
import { NodeShell } from './node-shell.js';
import { openRelay } from './relay.js';
import { Sandboxes } from './sandboxes.js';
import { Supervisor } from './supervisor.js';

const IMPORT_TIMEOUT_MS = 30 * 60_000;
const POLL_MS = 50;
const MAX_BACK_OFF_MS = 2000;

export interface NodeOptions extends RuntimeOptions {
  /** The node's own files, the daemons, their tools and every kubelet, by the name each has in the node. */
  programs: Record<string, LocalFile>;
  imageArchives: readonly LocalFile[];
  /** Further names for loaded images: the image's own name, by each new one. */
  imageAliases: Record<string, string>;
  /** They must be among the programs. */
  controllers: readonly ControllerName[];
  /** Absent where it gets all of the host's. */
  cpus?: string | undefined;
  reservedCpus: string;
  isResident: boolean;
  isFrozen: () => boolean;
  timeoutMs: number;
  signal: AbortSignal;
}

/** A single-node cluster in private namespaces of a host. It has no kubelet until `restartKubelet`. */
export class EmbeddedNode {
  readonly shell: NodeShell;
  readonly daemons: Supervisor;
  readonly sandboxes = new Sandboxes((signal) => this.connectToSocket(CONTAINERD_SOCKET, signal));
  client!: KubeClient;
  /** Opens the cluster from this machine. It is never stored with results. */
  kubeconfig!: string;
  readonly #signal: AbortSignal;
  readonly #reservedCpus: string;
  readonly #timeoutMs: number;
  readonly #closing = new AbortController();

  static async start(host: Host, options: NodeOptions): Promise<EmbeddedNode> {
    const images = Object.fromEntries(
      options.imageArchives.map((archive, index) => [imageFile(index), archive]),
    );
    const files = await provideFiles(host, { ...options.programs, ...images }, options.signal);
    const node = new EmbeddedNode(await NodeShell.open(host, { ...options, files }), options);
    try {
      await node.#boot(host, options);
      return node;
    } catch (error) {
      await node.close();
      throw error;
    }
  }

  private constructor(shell: NodeShell, { signal, timeoutMs, reservedCpus }: NodeOptions) {
    this.#reservedCpus = reservedCpus;
    this.shell = shell;
    this.#timeoutMs = timeoutMs;
    this.daemons = new Supervisor(shell);
    this.#signal = AbortSignal.any([signal, this.daemons.lost]);
  }

  /** Starts a kubelet that inherits nothing: no checkpoint, cgroup or Node object. No pod may be running. */
  async restartKubelet(program: string, { config, args, env }: Kubelet, variant: string): Promise<void> {
    const nodePath = `/api/v1/nodes/${NODE_NAME}`;
    await this.daemons.stop('kubelet', { timeoutMs: this.#timeoutMs, signal: this.#signal });
    await Promise.all([
      this.client.remove(nodePath, { signal: this.#signal }),
      this.shell.call('reset_kubelet_state'),
      this.shell.call('write_file', KUBELET_CONFIG_FILE, JSON.stringify(kubeletConfiguration(config))),
    ]);
    const hintIfItQuits = `If it names a setting, correct that under the \`kubelet\` of variant ${variant}.`;
    await this.daemons.start({ ...kubeletDaemon(program, args, env), hintIfItQuits });
    await this.#await('the kubelet to be ready', async () => {
      const { status } = await this.client.json<V1Node>(nodePath);
      return status?.conditions?.some(
        (condition) => condition.type === 'Ready' && condition.status === 'True',
      );
    });
  }

  /** For work between trials, when the other CPUs are idle. */
  async withRuntimeUnconfined(work: () => Promise<unknown>): Promise<void> {
    await this.shell.call('unconfine_runtime');
    await work().finally(() => this.shell.call('confine_daemons', this.#reservedCpus));
  }

  async connectToSocket(path: string, signal: AbortSignal): Promise<Duplex> {
    return (await openRelay(this, path, signal)).socket;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.sandboxes.close();
    this.client?.close();
    await this.shell.close();
  }

  async #boot(host: Host, options: NodeOptions): Promise<void> {
    const { imageArchives, imageAliases, controllers, reservedCpus, ...runtime } = options;
    const credentials = await createCredentials();
    const files = {
      ...credentialFiles(credentials),
      ...runtimeFiles(runtime),
      [KUBECONFIG_FILE]: kubeconfigFor(credentials, API_PORT),
    };
    await this.shell.call('mkdir', `${NODE_ROOT}/cni`);
    await Promise.all(Object.entries(files).map(([path, text]) => this.shell.call('write_file', path, text)));
    if (runtime.runtimeConfig) await requireKnownSettings(this.shell, runtime.runtimeConfig);
    // Go sizes its scheduler for the CPUs that it starts on. A single CPU would slow the start too much.
    if (parseCpuList(reservedCpus)!.length > 1) await this.shell.call('confine_daemons', reservedCpus);
    await this.daemons.start(ETCD);
    await this.daemons.start(CONTAINERD);
    // The client takes a second to load, which the API server needs anyway.
    const [{ KubeClient }] = await Promise.all([
      import('../kube/client.js'),
      this.#startApiServer(controllers.length > 0),
    ]);
    this.kubeconfig = kubeconfigFor(credentials, await host.forward(await this.shell.apiPort()));
    this.client = new KubeClient({ text: this.kubeconfig }, this.#timeoutMs);
    await this.#importImages(imageArchives.length);
    for (const [alias, name] of Object.entries(imageAliases))
      await this.shell.call('ctr', '--namespace=k8s.io', 'images', 'tag', name, alias);
    // On a connection of its own, or a pod's create call could find the shared one busy and wait for a new one.
    await this.#watchApiServer(new KubeClient({ text: this.kubeconfig }, this.#timeoutMs), options.isFrozen);
    for (const name of controllers) {
      const { daemon, kubeconfig } = await controllerDaemon(name, credentials);
      await this.shell.call('write_file', kubeconfig.path, kubeconfig.text);
      await this.daemons.start(daemon);
    }
    await this.shell.call('confine_daemons', reservedCpus);
  }

  async #startApiServer(hasControllers: boolean): Promise<void> {
    // Started before etcd listens, it would back off for a second.
    await this.#await('etcd to listen', () => this.shell.call('is_listening', `${ETCD_PORT}`));
    await this.daemons.start(apiServerDaemon(hasControllers));
  }

  /** Resolves once it is ready. */
  async #watchApiServer(client: KubeClient, isFrozen: () => boolean): Promise<void> {
    const { signal } = this.#closing;
    signal.addEventListener('abort', () => client.close());
    await this.#await('the API server to be ready', () => client.text('/readyz'));
    void awaitHang(client, beatFor(this.#timeoutMs), signal, isFrozen).then(
      (error) => error && this.daemons.declareLost(error),
    );
  }

  async #importImages(count: number): Promise<void> {
    await this.#await('containerd to listen', () => this.shell.call('test', '-S', CONTAINERD_SOCKET));
    for (let index = 0; index < count; index++) {
      const command = ['ctr', '--namespace=k8s.io', 'images', 'import', nodeFile(imageFile(index))];
      await withDeadline(
        { what: 'an image to load', timeoutMs: IMPORT_TIMEOUT_MS, signal: this.#signal },
        () =>
          runOrThrow(this.shell, command, 'loading an image into the node', { timeoutMs: IMPORT_TIMEOUT_MS }),
      );
    }
  }

  /** Polls, taking a failed attempt to mean "not yet". */
  async #await(what: string, attempt: () => Promise<unknown>): Promise<void> {
    const deadline = { what, timeoutMs: this.#timeoutMs, intervalMs: POLL_MS, signal: this.#signal };
    const startedAtMs = performance.now();
    await pollUntil(deadline, async () => {
      // Ever less often, or on a slow machine the asking itself would hold the daemon up.
      const backOffMs = Math.min((performance.now() - startedAtMs) / 50, MAX_BACK_OFF_MS);
      await sleep(backOffMs, undefined, { signal: this.#signal });
      return attempt().catch(() => undefined);
    });
  }
}

function imageFile(index: number): string {
  return `image-${index}.tar`;
}
