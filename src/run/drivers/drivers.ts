import type { Driver, DriverOf } from '../../experiment/drivers.js';
import { measureProgram } from '../program-trial.js';
import type { TrialContext } from '../trial-context.js';
import { measurePodProbes } from './pod-probes.js';
import { measurePodResizes } from './pod-resizes.js';
import { measurePodStarts } from './pod-starts.js';

const MEASURES: {
  [Kind in Driver['kind']]: (context: TrialContext, driver: DriverOf<Kind>) => Promise<void>;
} = {
  program: measureProgram,
  server: measureProgram,
  'pod-starts': measurePodStarts,
  'pod-probes': measurePodProbes,
  'pod-resizes': measurePodResizes,
};

/** Does with the plan's pods what this driver does, and adds to the evidence. */
export function measure<Kind extends Driver['kind']>(
  context: TrialContext,
  kind: Kind,
  driver: DriverOf<Kind>,
): Promise<void> {
  return MEASURES[kind](context, driver);
}
