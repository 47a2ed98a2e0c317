import type { Machine } from '../base/machine.js';
import type { Reporter } from '../base/reporter.js';
import { TRIAL_NAMESPACE } from '../cluster/layout.js';
import type { Experiment } from '../experiment/experiment.js';
import type { Capabilities, ExistingNode, ProviderOptions } from '../experiment/target.js';
import type { Target } from '../job/target.js';
import type { OpenedTestbed, TestbedContext } from '../testbed/testbed.js';

/** A machine that is ours until released. */
export interface AcquiredMachine {
  machine: Machine;
  /** By variant, where variants choose among existing nodes. */
  nodes?: readonly ExistingNode[];
  open(experiment: Experiment, context: TestbedContext): Promise<OpenedTestbed>;
  release(): Promise<void>;
}

export interface Provider<Kind extends Target = Target> {
  name: string;
  capabilities: Capabilities;
  /** Changes nothing and needs no root. */
  inspect(options: ProviderOptions<Kind>, reporter: Reporter): Promise<Machine>;
  /** Each variant's node, where variants choose among existing ones. Changes nothing. */
  inspectNodes?(options: ProviderOptions<Kind>, reporter: Reporter): Promise<ExistingNode[]>;
  acquire(options: ProviderOptions<Kind>, reporter: Reporter): Promise<AcquiredMachine>;
}

/** Of the providers that run the embedded node. */
export const EMBEDDED: Capabilities = {
  kubernetes: true,
  configuresKubelet: true,
  ownsNode: true,
  namespace: TRIAL_NAMESPACE,
};
