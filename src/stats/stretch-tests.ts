import tCdf from '@stdlib/stats-base-dists-t-cdf';
import { mannWhitneyTest } from './mann-whitney.js';
import { successiveNoise } from './series-noise.js';
import { medianOf } from './shift.js';
import { leverageAt, lineAt, MIN_STRETCH, type Stretch } from './stretches.js';

const OBVIOUS_SIGMAS = 5;
// Both are divided by the series' length, since any position could have been picked.
const T_ALPHA = 0.002;
const RANK_ALPHA = 0.05;

/** Whether the series jumps between two neighbouring stretches, beyond what their slopes account for. */
export function testJump(
  values: readonly number[],
  left: Stretch,
  right: Stretch,
): { p: number; holds: boolean } {
  const edge = right.start - 0.5;
  const jump = Math.abs(lineAt(right, edge) - lineAt(left, edge));
  const freedom = right.end - left.start - 2 - [left, right].filter(({ slope }) => slope !== 0).length;
  const variance = (left.squaredError + right.squaredError) / freedom;
  const error = Math.sqrt(variance * (leverageAt(left, edge) + leverageAt(right, edge)));
  const p = jump === 0 ? 1 : 2 * tCdf(-jump / error, freedom);
  const holds =
    p < T_ALPHA / values.length &&
    // Straight lines through a curve do not quite meet, and a drift may begin anywhere between two values.
    jump > Math.abs(left.slope) + Math.abs(right.slope) &&
    outlastsSkew(levelled(values, left, edge), levelled(values, right, edge), RANK_ALPHA / values.length);
  return { p, holds };
}

/** A few slow runs at one end tilt a least-squares line, so a slope must be plain or convince ranks. */
export function slopeHolds(values: readonly number[], stretch: Stretch): boolean {
  const { start, end, slope, squaredError } = stretch;
  const third = Math.ceil((end - start) / 3);
  const [first, last] = [values.slice(start, start + third), values.slice(end - third, end)];
  const rise = Math.sign(slope) * (medianOf(last) - medianOf(first));
  const sigma = Math.sqrt(squaredError / (end - start - 2));
  return rise >= OBVIOUS_SIGMAS * sigma || mannWhitneyTest(first, last).p < RANK_ALPHA / values.length;
}

/** A stretch's values as they would be at one position, with its slope taken out. */
export function levelled(
  values: readonly number[],
  { start, end, slope }: Stretch,
  position: number,
): number[] {
  return values.slice(start, end).map((value, offset) => value + slope * (position - start - offset));
}

/** Skewed noise fools the t-test with a few slow runs close together, so a step must be plain or convince ranks. */
function outlastsSkew(before: number[], after: number[], alpha: number): boolean {
  const [from, to] = [medianOf(before), medianOf(after)];
  const { sigma } = successiveNoise([
    ...before.map((value) => value - from),
    ...after.map((value) => value - to),
  ]);
  const crossed = (value: number): boolean => Math.abs(value - to) < Math.abs(value - from);
  const clean = !before.slice(-MIN_STRETCH).some(crossed) && after.slice(0, MIN_STRETCH).every(crossed);
  return (clean && Math.abs(to - from) >= OBVIOUS_SIGMAS * sigma) || mannWhitneyTest(before, after).p < alpha;
}
