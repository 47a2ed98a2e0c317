import { slopeHolds, testJump } from './stretch-tests.js';
import { findStretches, lineAt, MIN_STRETCH, type LineFitter, type Stretch } from './stretches.js';

/** The share of the penalty that a slope pays when the stretches on both sides lead the same way. */
const VOUCHED_SLOPE = 0.25;

interface Series {
  values: readonly number[];
  /** Of the values less their spikes. */
  fitter: LineFitter;
  penalty: number;
}

/** The stretches of a series, less the edges and slopes that fail their tests. */
export function provenStretches(values: readonly number[], fitter: LineFitter, sigma: number): Stretch[] {
  const { stretches: proposed, penalty } = findStretches(fitter, sigma);
  const series = { values, fitter, penalty };
  const stretches = proposed.map(({ start, end }) => provenFit(series, start, end));
  joinAlikeLevels(series, stretches);
  tiltStairs(series, stretches);
  meetAtCrossings(series, stretches);
  return stretches;
}

function provenFit({ values, fitter, penalty }: Series, start: number, end: number): Stretch {
  const stretch = fitter.fit(start, end, penalty);
  return stretch.slope === 0 || slopeHolds(values, stretch) ? stretch : fitter.fit(start, end);
}

/** The most alike first, until all level neighbours differ. */
function joinAlikeLevels(series: Series, stretches: Stretch[]): void {
  /** The p-value of the edge after this stretch when it has to go, else -1. */
  const doubtAfter = (position: number): number => {
    const [left, right] = [stretches[position], stretches[position + 1]];
    if (left?.slope !== 0 || right?.slope !== 0) return -1;
    const { p, holds } = testJump(series.values, left, right);
    return holds ? -1 : p;
  };
  const doubts = stretches.map((_, position) => doubtAfter(position));
  for (let most; (most = Math.max(...doubts)) >= 0;) {
    const position = doubts.indexOf(most);
    stretches.splice(
      position,
      2,
      provenFit(series, stretches[position]!.start, stretches[position + 1]!.end),
    );
    doubts.splice(position, 2, doubtAfter(position));
    if (position > 0) doubts[position - 1] = doubtAfter(position - 1);
  }
}

/** A short ramp between two levels is cheaper as a third level, which would make two steps of it. */
function tiltStairs({ fitter, penalty }: Series, stretches: Stretch[]): void {
  for (let position = 1; position < stretches.length - 1; position++) {
    const { start, end, mean, slope } = stretches[position]!;
    const tilted = fitter.fit(start, end, VOUCHED_SLOPE * penalty);
    const rises = [
      mean - lineAt(stretches[position - 1]!, start),
      lineAt(stretches[position + 1]!, end) - mean,
    ];
    if (slope === 0 && rises.every((rise) => rise * tilted.slope > 0)) stretches[position] = tilted;
  }
}

/** Noise hides the first runs of a drift, so its edge lands late and looks like a jump. */
function meetAtCrossings({ fitter, penalty }: Series, stretches: Stretch[]): void {
  const like = ({ slope }: Stretch, start: number, end: number): Stretch =>
    fitter.fit(start, end, slope === 0 ? Infinity : 0);
  for (let position = 1; position < stretches.length; position++) {
    const [left, right] = [stretches[position - 1]!, stretches[position]!];
    const gap = lineAt(right, right.start) - lineAt(left, right.start);
    const crossing = Math.ceil(right.start + gap / (left.slope - right.slope));
    if (!(crossing >= left.start + MIN_STRETCH && crossing <= right.end - MIN_STRETCH)) continue;
    const [before, after] = [like(left, left.start, crossing), like(right, crossing, right.end)];
    const loss = before.squaredError + after.squaredError - left.squaredError - right.squaredError;
    if (loss < penalty) stretches.splice(position - 1, 2, before, after);
  }
}
