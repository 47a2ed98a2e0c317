import type { Collector, Scene } from '../collect/collector.js';
import type { Case, CasePlan, Interleave } from '../experiment/experiment.js';

export interface TrialContext extends Scene {
  case: Case;
  round: number;
  /** The case's, for this variant. */
  plan: CasePlan;
  collectors: readonly Collector[];
  podTimeoutMs: number;
  interleave: Interleave;
  slicing?: Slicing | undefined;
}

/** How a trial shares the machine with the other variants' trials. */
export interface Slicing {
  variants: number;
  /** Runs `work` once they have all come this far, and settles once they are all through and this node runs alone. */
  share<T>(work: () => Promise<T>): Promise<T>;
}
