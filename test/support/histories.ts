import { buildHistory } from '../../src/analysis/history/build-history.js';
import { levelsOf } from '../../src/analysis/history/run-levels.js';
import { syntheticSet, type SyntheticOptions } from './result-sets.js';

/** A made-up history of `length` nights, each a synthetic set with the options that `night` gives. */
export function syntheticHistory(length: number, night: (index: number) => SyntheticOptions = () => ({})) {
  return buildHistory(
    Array.from({ length }, (_, index) =>
      levelsOf({ ...syntheticSet({ seed: index + 1, ...night(index) }), directory: `night-${index}` }),
    ),
  );
}
