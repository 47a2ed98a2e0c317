import type { CpuSet } from '../base/cpuset.js';
import type { Machine } from '../base/machine.js';
import type { Warning } from '../base/warning.js';
import type { KubeletSettings } from '../job/kubelet-settings.js';
import type { Job } from '../job/load.js';
import type { Testbed, TestbedSetup } from '../testbed/testbed.js';

/** What a provider can do. Planning reads this, and never a provider's name. */
export interface Capabilities {
  /** False when workloads run as plain processes, with no kubelet to configure or ask. */
  kubernetes: boolean;
  /** False when variants choose among nodes that are configured already. */
  configuresKubelet: boolean;
  /** False when the node must pull its own images, so that only single programs can be brought to it. */
  loadsImages?: boolean;
  appliesAddons?: boolean;
  /** CPU that the cluster's own pods request on a node that we create. */
  systemPodMillicores?: number;
}

/** A node that someone else configured, as it really is. */
export interface ExistingNode {
  name: string;
  kubeletVersion: string;
  /** From the kubelet's /configz. */
  kubeletConfig: KubeletSettings;
  machine: Machine;
  /** Allocatable CPU, less what other pods request. */
  freeMillicores: number;
  /** Known once a pod has looked from inside. Until then `machine` has the right counts and a guessed layout. */
  sharedPool?: CpuSet;
}

export interface Reporter {
  signal: AbortSignal;
  onProgress: (message: string) => void;
  onWarning: (warning: Warning) => void;
}

/** A machine that is ours until released. */
export interface AcquiredMachine {
  machine: Machine;
  /** By variant, where variants choose among existing nodes. */
  nodes?: readonly ExistingNode[];
  open(setup: TestbedSetup): Promise<Testbed>;
  release(): Promise<void>;
}

export interface Provider {
  name: string;
  capabilities: Capabilities;
  /** Changes nothing and needs no root. */
  inspect(job: Job, reporter: Reporter): Promise<Machine>;
  /** Each variant's node, where variants choose among existing ones. Changes nothing. */
  inspectNodes?(job: Job, reporter: Reporter): Promise<ExistingNode[]>;
  acquire(job: Job, reporter: Reporter): Promise<AcquiredMachine>;
}
