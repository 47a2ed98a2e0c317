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
  /** Present when the variants' trials go on side by side. The node is frozen until it resolves. */
  pause?: (() => Promise<void>) | undefined;
}
