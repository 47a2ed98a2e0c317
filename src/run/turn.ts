import { NodebenchError } from '../base/errors.js';
import { DeadlineError } from '../base/waiting.js';
import type { Case, Interleave, PodPlan, Variant } from '../experiment/experiment.js';
import type { KubeletSettings } from '../job/kubelet-settings.js';
import { TrialFault, type BenchNode } from '../pods/bench-node.js';
import type { Activation, Testbed } from '../testbed/testbed.js';
import { proveConfig } from './config-proof.js';
import { runTrial, type TrialOutcome, type TrialSetting } from './trial.js';

// The kubelet's reasons for a pod that does not fit. Ours are planned to fit, unless an earlier one is still counted.
const NO_ROOM = /^(UnexpectedAdmissionError|OutOf)/;

export interface TurnOptions
  extends Omit<TrialSetting, 'node' | 'case' | 'interleave' | 'pause'>, Pick<Activation, 'saveLog'> {
  testbed: Testbed;
  round: number;
  warmUp: PodPlan;
  /** False where the kubelet is not ours to restart. */
  canReset: boolean;
  /** Called before the configuration is proved, so that a wrong one is on record too. */
  onKubeletConfig: (config: KubeletSettings) => Promise<void>;
  onReset: (cause: string) => Promise<void>;
}

/** One variant's part in a round: its kubelet, and a node that is empty before each trial. */
export class Turn {
  readonly round: number;
  readonly variant: Variant;
  node!: BenchNode;
  readonly #options: TurnOptions;
  #hasRunTrial = false;
  #hasStalled = false;

  constructor(options: TurnOptions) {
    this.#options = options;
    ({ round: this.round, variant: this.variant } = options);
  }

  async start(manner: Pick<Activation, 'reset' | 'isWithOthers'> = {}): Promise<void> {
    const { testbed, variant, round, signal, saveLog, onKubeletConfig } = this.#options;
    this.node = await testbed.activate(variant, { signal, round, saveLog, ...manner });
    const { kubeletConfig, isCold } = this.node.facts;
    this.#hasRunTrial = !isCold;
    this.#hasStalled = false;
    if (!kubeletConfig) return;
    await onKubeletConfig(kubeletConfig);
    proveConfig(variant.name, variant.node.kubelet.config, kubeletConfig);
    if (isCold) await this.#warmUp();
  }

  /** Comes back to its node after other variants have had theirs, while it still holds a trial's pods. */
  async resume(): Promise<void> {
    const { testbed, variant, round, signal, saveLog } = this.#options;
    await testbed.activate(variant, { signal, round, saveLog, holdsPods: true });
  }

  /** Leaves the trial's pods for `clear`, so that its result can be stored first. */
  async runTrial(each: Case, interleave: Interleave, pause?: TrialSetting['pause']): Promise<TrialOutcome> {
    const { round, signal, canReset } = this.#options;
    const outcome = await runTrial(
      { ...this.#options, node: this.node, case: each, interleave, pause },
      round,
    );
    const { status, reason = '' } = outcome.trial;
    // Some kubelets keep a deleted pod's CPUs. Only a fresh one tells that from a real rejection.
    if (
      status === 'rejected' &&
      !each.expectsRejection &&
      NO_ROOM.test(reason) &&
      this.#hasRunTrial &&
      canReset
    ) {
      await this.node.clear(signal);
      await this.#reset(`the kubelet had no room for a pod after the last one had gone (${reason})`);
      return this.runTrial(each, interleave, pause);
    }
    this.#hasRunTrial = true;
    this.#hasStalled = outcome.stalled;
    return outcome;
  }

  async clear(): Promise<void> {
    const { signal, canReset } = this.#options;
    try {
      await this.node.clear(signal);
    } catch (error) {
      if (!(error instanceof DeadlineError) || signal.aborted || !canReset) throw error;
      await this.#reset("a trial's containers did not go in time");
    }
    // Or a kubelet that hangs would cost every later trial of the turn.
    if (this.#hasStalled && canReset) await this.#reset('a pod did not start in time');
  }

  async #reset(cause: string): Promise<void> {
    await this.#options.onReset(cause);
    await this.start({ reset: true });
  }

  async #warmUp(): Promise<void> {
    const { warmUp, signal } = this.#options;
    try {
      await this.node.launch(warmUp, signal);
    } catch (cause) {
      if (!(cause instanceof TrialFault)) throw cause;
      throw new NodebenchError('run', `The node cannot start a pod: ${cause.message}`, {
        hint: "The daemons' logs are under logs/ in the result set.",
        cause,
      });
    }
    // After a reset this also waits for containers that would not go, and ends the run if they still stay.
    await this.node.clear(signal);
  }
}
