import type { Collector, Scene } from '../collect/collector.js';
import type { Case, CasePlan } from '../experiment/experiment.js';

export interface TrialContext extends Scene {
  case: Case;
  round: number;
  /** The case's, for this variant. */
  plan: CasePlan;
  collectors: readonly Collector[];
  podTimeoutMs: number;
}
