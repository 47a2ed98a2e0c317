import type { Reporter } from '../base/reporter.js';
import type { Variant } from '../experiment/experiment.js';
import type { ProviderOptions } from '../experiment/target.js';
import type { BenchNode } from '../pods/bench-node.js';
import type { Component } from '../result/format.js';
import type { PodImages } from '../workload/prepare.js';

/** Gives each variant its node, one at a time. */
export interface Testbed {
  activate(variant: Variant, activation: Activation): Promise<BenchNode>;
  /** Lets these nodes take turns in short slices, and freezes all others. Only resident nodes have it. */
  runInSlices?: ((nodes: readonly BenchNode[]) => Promise<void>) | undefined;
  close(): Promise<void>;
}

export interface Activation {
  signal: AbortSignal;
  round: number;
  /** The variant comes back to the pods of a trial that is under way. */
  holdsPods?: boolean;
  /** Other variants are being activated too, each on a resident node of its own. Only before any has had a turn. */
  isWithOthers?: boolean;
  /** Starts a new kubelet even if the running one has the variant's settings. */
  reset?: boolean;
  /** Gets what a daemon has logged, once the next variant is activated or the testbed closes. */
  saveLog: (daemon: string, text: string) => Promise<void>;
}

/** What was fetched and built for an experiment. */
export interface Inventory {
  components: Record<string, Component>;
  /** By variant name. */
  kubelets: Record<string, Component>;
  /** By variant name, then by program. Absent where the runtime is not ours to choose. */
  runtimes?: Record<string, Record<string, Component>>;
  /** By variant name, then by add-on name. Absent when the job has none. */
  addons?: Record<string, Record<string, Component>> | undefined;
  images: PodImages;
}

export interface OpenedTestbed {
  testbed: Testbed;
  inventory: Inventory;
}

export interface TestbedContext extends Reporter, Pick<ProviderOptions, 'binaries' | 'timeouts'> {
  /** Called with the cause when the node fails. */
  onLost: (cause: unknown) => void;
}
