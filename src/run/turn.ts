import { parseDurationMs } from '../base/duration.js';
import { NodebenchError } from '../base/errors.js';
import { DeadlineError } from '../base/waiting.js';
import type { KubeletSettings } from '../job/kubelet-settings.js';
import { warmUpRequest, type Cell } from '../plan/cases.js';
import type { Plan } from '../plan/plan.js';
import type { PlannedVariant } from '../plan/variants.js';
import { TrialFault, type Testbed } from '../testbed/testbed.js';
import { proveConfig } from './config-proof.js';
import { awaitProbe } from './probe-answers.js';
import { runTrial, type TrialOutcome } from './trial.js';

// The kubelet's reasons for a pod that does not fit. Ours are planned to fit, unless an earlier one is still counted.
const NO_ROOM = /^(UnexpectedAdmissionError|OutOf)/;

export interface TurnOptions {
  plan: Plan;
  testbed: Testbed;
  round: number;
  variant: PlannedVariant;
  signal: AbortSignal;
  /** Called before the configuration is proved, so that a wrong one is on record too. */
  onKubeletConfig: (config: KubeletSettings) => Promise<void>;
  onReset: (cause: string) => Promise<void>;
}

/** One variant's turn in one round: a fresh kubelet, and a node that is empty before each trial. */
export class Turn {
  readonly #options: TurnOptions;
  readonly #podTimeoutMs: number;
  #hasRunTrial = false;
  #hasStalled = false;

  constructor(options: TurnOptions) {
    this.#options = options;
    this.#podTimeoutMs = parseDurationMs(options.plan.job.spec.timeouts.pod)!;
  }

  async start(): Promise<void> {
    const { testbed, variant, signal, onKubeletConfig } = this.#options;
    this.#hasRunTrial = false;
    this.#hasStalled = false;
    const kubeletConfig = await testbed.switchTo(variant, signal);
    if (!kubeletConfig) return;
    await onKubeletConfig(kubeletConfig);
    proveConfig(variant.name, variant.kubelet, kubeletConfig);
    await this.#warmUp();
  }

  /** Leaves the trial's pods for `clear`, so that its result can be stored first. */
  async runTrial(cell: Cell): Promise<TrialOutcome> {
    const { plan, testbed, round, variant, signal } = this.#options;
    const context = { job: plan.job, testbed, variant, cell, podTimeoutMs: this.#podTimeoutMs, signal };
    const outcome = await runTrial(context, round);
    const { status, reason = '' } = outcome.trial;
    // Some kubelets keep a deleted pod's CPUs. Only a fresh one tells that from a real rejection.
    const isPlanned = plan.job.spec.workloads[cell.index]!.expect === 'rejected';
    if (status === 'rejected' && !isPlanned && NO_ROOM.test(reason) && this.#hasRunTrial && this.#canReset) {
      await testbed.removePods(signal);
      await this.#reset(`the kubelet had no room for a pod after the last one had gone (${reason})`);
      return this.runTrial(cell);
    }
    this.#hasRunTrial = true;
    this.#hasStalled = outcome.stalled;
    return outcome;
  }

  async clear(): Promise<void> {
    const { testbed, signal } = this.#options;
    try {
      await testbed.removePods(signal);
    } catch (error) {
      if (!(error instanceof DeadlineError) || signal.aborted || !this.#canReset) throw error;
      await this.#reset("a trial's containers did not go in time");
    }
    // Or a kubelet that hangs would cost every later trial of the turn.
    if (this.#hasStalled && this.#canReset) await this.#reset('a pod did not start in time');
  }

  get #canReset(): boolean {
    const { kubernetes, configuresKubelet } = this.#options.plan.provider.capabilities;
    return kubernetes && configuresKubelet;
  }

  async #reset(cause: string): Promise<void> {
    await this.#options.onReset(cause);
    await this.start();
  }

  /** The first pod after a kubelet start is slower than the rest, so one is started and discarded. */
  async #warmUp(): Promise<void> {
    const { plan, testbed, signal } = this.#options;
    try {
      const pod = await testbed.launch(warmUpRequest(plan.warmUp), signal);
      await awaitProbe(pod, pod.probe.askPlacement(), this.#podTimeoutMs, signal);
    } catch (cause) {
      if (!(cause instanceof TrialFault)) throw cause;
      throw new NodebenchError('run', `The node cannot start a pod: ${cause.message}`, {
        hint: "The daemons' logs are under logs/ in the result set.",
        cause,
      });
    }
    // After a reset this also waits for containers that would not go, and ends the run if they still stay.
    await testbed.removePods(signal);
  }
}
