import type { Machine } from '../base/machine.js';
import type { Warning } from '../base/warning.js';
import type { Job } from '../job/load.js';
import type { Testbed, TestbedSetup } from './testbed.js';

/** What a provider can do. Planning reads this, and never a provider's name. */
export interface Capabilities {
  /** False when workloads run as plain processes, with no kubelet to configure or ask. */
  kubernetes: boolean;
  /** False when variants choose among nodes that are configured already. */
  configuresKubelet: boolean;
}

export interface Reporter {
  signal: AbortSignal;
  onProgress: (message: string) => void;
  onWarning: (warning: Warning) => void;
}

/** A machine that is ours until released. */
export interface Site {
  machine: Machine;
  open(setup: TestbedSetup): Promise<Testbed>;
  release(): Promise<void>;
}

export interface Provider {
  name: string;
  capabilities: Capabilities;
  /** Changes nothing and needs no root. */
  inspect(job: Job, reporter: Reporter): Promise<Machine>;
  acquire(job: Job, reporter: Reporter): Promise<Site>;
}
