import tCdf from '@stdlib/stats-base-dists-t-cdf';
import { mean } from 'simple-statistics';
import { mannWhitneyTest } from './mann-whitney.js';
import { successiveNoise } from './series-noise.js';
import { medianOf } from './shift.js';

interface LevelShift {
  /** The first value of the new level. */
  index: number;
  /** Medians of the stretches on either side. */
  before: number;
  after: number;
}

/** A level must hold this long; anything shorter is an outlier. */
const MIN_STRETCH = 3;
const SPIKE_SIGMAS = 3;
const OBVIOUS_SIGMAS = 5;
// Both are divided by the series' length, since any position could have been picked.
const T_ALPHA = 0.002;
const RANK_ALPHA = 0.05;

interface Sums {
  values: number[];
  squares: number[];
}

/**
 * Lasting shifts that `matters` accepts, in order. Candidates come from binary
 * segmentation over windows of every scale; the weakest is then dropped until each that
 * remains passes a t-test between its two stretches.
 */
export function findLevelShifts(
  values: readonly number[],
  matters: (before: number, after: number) => boolean,
): LevelShift[] {
  if (values.length < 2 * MIN_STRETCH) return [];
  const scaled = values.every((value) => value > 0) ? values.map(Math.log) : values;
  const { sigma } = successiveNoise(scaled);
  const sums = runningSums(clipSpikes(scaled, sigma));
  const penalty = Math.max(2 * Math.log(values.length) * sigma ** 2, 1e-12 * (sums.squares.at(-1) ?? 0));
  const edges = [0, ...candidates(sums, 0, values.length, penalty), values.length];

  const score = (position: number): LevelShift & { p: number; holds: boolean } => {
    const [start = 0, index = 0, end = 0] = edges.slice(position, position + 3);
    const before = medianOf(values.slice(start, index));
    const after = medianOf(values.slice(index, end));
    const p = pooledTTest(sums, start, index, end);
    const holds =
      matters(before, after) &&
      p < T_ALPHA / values.length &&
      outlastsSkew(scaled.slice(start, index), scaled.slice(index, end), RANK_ALPHA / values.length);
    return { index, before, after, p, holds };
  };
  const shifts = edges.slice(2).map((_, position) => score(position));
  for (;;) {
    const [weakest] = shifts.filter((shift) => !shift.holds).sort((a, b) => b.p - a.p);
    if (!weakest) return shifts.map(({ index, before, after }) => ({ index, before, after }));
    const position = shifts.indexOf(weakest);
    shifts.splice(position, 1);
    edges.splice(position + 1, 1);
    for (const neighbour of [position - 1, position]) {
      if (shifts[neighbour]) shifts[neighbour] = score(neighbour);
    }
  }
}

/** Pulls each value to within a few sigmas of the median of the five around it, which keeps steps sharp. */
function clipSpikes(values: readonly number[], sigma: number): number[] {
  const width = 2 * MIN_STRETCH - 1;
  return values.map((value, index) => {
    const start = Math.min(Math.max(0, index - MIN_STRETCH + 1), values.length - width);
    const local = medianOf(values.slice(start, start + width));
    return Math.min(Math.max(value, local - SPIKE_SIGMAS * sigma), local + SPIKE_SIGMAS * sigma);
  });
}

function runningSums(values: readonly number[]): Sums {
  const centre = mean([...values]);
  const sums: Sums = { values: [0], squares: [0] };
  for (const value of values) {
    sums.values.push((sums.values.at(-1) ?? 0) + value - centre);
    sums.squares.push((sums.squares.at(-1) ?? 0) + (value - centre) ** 2);
  }
  return sums;
}

function between(running: readonly number[], start: number, end: number): number {
  return (running[end] ?? 0) - (running[start] ?? 0);
}

/** The squared error that a step at `split` explains. */
function gainOf({ values }: Sums, start: number, split: number, end: number): number {
  const [left, right] = [split - start, end - split];
  const step = between(values, start, split) / left - between(values, split, end) / right;
  return (step ** 2 * left * right) / (left + right);
}

/** Windows are searched since a short bump hardly shows in a long series as a whole. */
function candidates(sums: Sums, start: number, end: number, penalty: number): number[] {
  let best = { gain: penalty, split: -1 };
  for (let width = end - start; width >= 2 * MIN_STRETCH; width = Math.ceil(width / 2)) {
    const stride = Math.ceil(width / 2);
    for (let from = start; from + stride < end; from += stride) {
      const to = Math.min(from + width, end);
      for (let split = from + MIN_STRETCH; split <= to - MIN_STRETCH; split++) {
        const gain = gainOf(sums, from, split, to);
        if (gain > best.gain) best = { gain, split };
      }
    }
  }
  const { split } = best;
  if (split < 0) return [];
  return [...candidates(sums, start, split, penalty), split, ...candidates(sums, split, end, penalty)];
}

function pooledTTest(sums: Sums, start: number, split: number, end: number): number {
  const count = end - start;
  const gain = gainOf(sums, start, split, end);
  const residual = between(sums.squares, start, end) - between(sums.values, start, end) ** 2 / count - gain;
  if (residual <= 0) return gain > 0 ? 0 : 1;
  return 2 * tCdf(-Math.sqrt((gain * (count - 2)) / residual), count - 2);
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
