import { provenStretches } from './proven-stretches.js';
import { successiveNoise } from './series-noise.js';
import { medianOf } from './shift.js';
import { levelled, testJump } from './stretch-tests.js';
import { LineFitter, MIN_STRETCH, type Stretch } from './stretches.js';

export interface Step {
  /** The first value of the new level. */
  index: number;
  before: number;
  after: number;
}

/** A gradual change, from the value at `index` to the one at `lastIndex`. */
export interface Drift extends Step {
  lastIndex: number;
}

const SPIKE_SIGMAS = 3;
const NEAREST_VALUES = 10;

/** The lasting changes that `matters` accepts, in order: sudden ones as steps, and gradual ones as drifts. */
export function findChanges(
  values: readonly number[],
  matters: (before: number, after: number) => boolean,
): { steps: Step[]; drifts: Drift[] } {
  if (values.length < 2 * MIN_STRETCH) return { steps: [], drifts: [] };
  const logarithmic = values.every((value) => value > 0);
  const scaled = logarithmic ? values.map(Math.log) : values;
  const levelAt = (stretch: Stretch, position: number): number => {
    if (stretch.slope === 0) return medianOf(values.slice(stretch.start, stretch.end));
    // Only the nearest values, since a long drift is seldom straight.
    const level = medianOf(nearest(levelled(scaled, stretch, position), position - stretch.start));
    return logarithmic ? Math.exp(level) : level;
  };

  const steps: Step[] = [];
  const drifts: Drift[] = [];
  let open: Drift | undefined;
  const creep = (move: Drift): void => {
    if (open && open.after > open.before === move.after > move.before)
      Object.assign(open, { lastIndex: move.lastIndex, after: move.after });
    else drifts.push((open = move));
  };
  const { sigma } = successiveNoise(scaled);
  const stretches = provenStretches(scaled, new LineFitter(clipSpikes(scaled, sigma)), sigma);
  for (const [position, stretch] of stretches.entries()) {
    const { start: index, end, slope } = stretch;
    const previous = stretches[position - 1];
    if (previous && testJump(scaled, previous, stretch).holds) {
      const step = { index, before: levelAt(previous, index - 0.5), after: levelAt(stretch, index - 0.5) };
      if (matters(step.before, step.after)) {
        steps.push(step);
        open = undefined;
      }
      // Steps that are each too small can still add up.
      else creep({ ...step, lastIndex: index });
    }
    if (slope !== 0)
      creep({ index, lastIndex: end - 1, before: levelAt(stretch, index), after: levelAt(stretch, end - 1) });
  }
  return { steps, drifts: drifts.filter(({ before, after }) => matters(before, after)) };
}

/** Pulls each value to within a few sigmas of the median of the five around it, which keeps steps sharp. */
function clipSpikes(values: readonly number[], sigma: number): number[] {
  const width = 2 * MIN_STRETCH - 1;
  return values.map((value, index) => {
    const start = Math.min(Math.max(0, index - MIN_STRETCH + 1), values.length - width);
    const local = medianOf(values.slice(start, start + width));
    // At either end the five lie to one side, and a drift has moved on from their median.
    const offCentre = index - (start + MIN_STRETCH - 1);
    const end = nearest(values, index);
    const moved = offCentre === 0 ? 0 : offCentre * medianOf(end.slice(1).map((each, at) => each - end[at]!));
    const [low, high] = [local + Math.min(0, moved), local + Math.max(0, moved)];
    return Math.min(Math.max(value, low - SPIKE_SIGMAS * sigma), high + SPIKE_SIGMAS * sigma);
  });
}

/** The few values at the end that this position is closer to. */
function nearest(values: readonly number[], position: number): number[] {
  return position < values.length / 2 ? values.slice(0, NEAREST_VALUES) : values.slice(-NEAREST_VALUES);
}
