import type { V1Pod } from '@kubernetes/client-node';
import type { CpuSet } from '../base/cpuset.js';
import { messageOf } from '../base/errors.js';
import type { Reporter } from '../base/reporter.js';
import { secretHider } from '../base/secret-hider.js';
import { pollUntil } from '../base/waiting.js';
import type { NodeShell } from '../cluster/node-shell.js';
import type { AddonSet } from '../experiment/addon.js';
import { reconcilePeriodMs, type NodeConfig } from '../experiment/experiment.js';
import { TrialFault } from '../pods/bench-node.js';
import { Installer, type InstallerOptions } from './installer.js';
import type { PreparedAddons } from './prepare.js';
import { addonProblem, awaitVacated, lastingPods } from './proof.js';

export { prepareAddons } from './prepare.js';

const RECONCILE_GRACE_MS = 5000;
// A workload's own ConfigMap or Secret, which the kubelet's reset unmounts.
const WORKLOAD_VOLUME = /~(secret|configmap)\/nodebench-[^/]*$/;

export interface AddonHost extends Omit<InstallerOptions, 'hasControllers'>, Pick<Reporter, 'onWarning'> {
  shell: NodeShell;
  /** Aborts when the node fails. */
  lost: AbortSignal;
}

/** Installs each variant's add-ons after its kubelet starts, and removes them before it stops. */
export class AddonManager {
  readonly #host: AddonHost;
  readonly #prepared: PreparedAddons;
  readonly #installer: Installer;
  #node: NodeConfig | undefined;
  #running: V1Pod[] = [];

  constructor(prepared: PreparedAddons, host: AddonHost) {
    this.#host = host;
    this.#prepared = prepared;
    this.#installer = new Installer({ ...host, hasControllers: prepared.controllers.length > 0 });
  }

  async validate(signal: AbortSignal): Promise<void> {
    await this.#installer.validate(this.#prepared.manifests, signal);
    await this.#installer.awaitControllers(signal);
  }

  async aroundRestart(node: NodeConfig, signal: AbortSignal, restart: () => Promise<void>): Promise<void> {
    const addons: AddonSet = node.addons!;
    await this.#installer.takeDown(addons.manifests, signal);
    await awaitUnmounted(this.#host.shell, this.#host.timeoutMs, signal);
    await restart();
    this.#node = node;
    await this.#installer.install(addons, signal);
    this.#running = lastingPods(await this.#installer.pods(signal));
  }

  async prove(exclusiveCpus: CpuSet, signal: AbortSignal): Promise<void> {
    // Also where no add-on runs, so that every variant does the same around a trial.
    const pods = await this.#installer.pods(signal);
    const problem = addonProblem(this.#running, pods);
    if (problem) throw new TrialFault('invalid', 'addon', secretHider(this.#prepared.manifests)(problem));
    if (exclusiveCpus.length === 0) return;
    const timeoutMs = reconcilePeriodMs(this.#node!) + RECONCILE_GRACE_MS;
    await awaitVacated(this.#host.shell, pods, exclusiveCpus, { timeoutMs, signal });
  }

  /** Ending the node kills its pods outright, and one that tuned the machine must get to undo that. */
  async close(): Promise<void> {
    if (!this.#node?.addons?.addons.some(({ reachesHost }) => reachesHost)) return;
    await this.#installer.takeDown([], this.#host.lost).catch((error: unknown) => {
      const message = `The add-ons did not stop in order, so what they changed on the machine may remain: ${messageOf(error)}`;
      this.#host.onWarning({ code: 'addon-not-stopped', message });
    });
  }
}

/** The kubelet's folder is about to be wiped, and a volume still mounted in it may be a folder of the host. */
async function awaitUnmounted(shell: NodeShell, timeoutMs: number, signal: AbortSignal): Promise<void> {
  await pollUntil(
    { what: "the add-ons' volumes to be unmounted", timeoutMs, intervalMs: 100, signal },
    async () => {
      const { stdout } = await shell.run(['grep', '-o', ' /var/lib/kubelet/[^ ]*', '/proc/self/mountinfo']);
      return stdout.split('\n').every((mount) => mount === '' || WORKLOAD_VOLUME.test(mount));
    },
  );
}
