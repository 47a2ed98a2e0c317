import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { successiveNoise, upwardNoise } from '../../stats/series-noise.js';
import { medianOf } from '../../stats/shift.js';
import { relativeChange, seriesName, smallestChange, type Point, type Series } from './history.js';

export const BASELINES = ['rolling', 'pinned'] as const;

export interface BaselineTest {
  series: string;
  against: (typeof BASELINES)[number];
  unit: string;
  baseline: number;
  value: number;
  /** 0.05 is +5%. Null when the baseline is zero. */
  change: number | null;
  /** The value past which the run would have been a regression. */
  limit: number;
  regression: boolean;
}

const PINNED_RUNS = 5;
const ROLLING_RUNS = 10;
const NOISE_RUNS = 50;

/** A one-sided prediction limit around each baseline's median, on the log scale where the values allow. */
export function baselineTests(
  series: Series,
  earlier: readonly Point[],
  sincePin: readonly Point[],
  alpha: number,
): BaselineTest[] {
  const { value } = series.points.at(-1)!;
  const logarithmic = earlier.every((point) => point.value > 0);
  const recent = earlier
    .slice(-NOISE_RUNS)
    .map((point) => (logarithmic ? Math.log(point.value) : point.value));
  const { sigma: bothWays, degreesOfFreedom } = successiveNoise(recent);
  const worse = series.better === 'lower' ? 1 : -1;
  const sigma = Math.max(bothWays, upwardNoise(recent.map((each) => worse * each)));
  const baselines = { rolling: sincePin.slice(-ROLLING_RUNS), pinned: sincePin.slice(0, PINNED_RUNS) };
  return BASELINES.map((against) => {
    const points = baselines[against];
    const baseline = medianOf(points.map((point) => point.value));
    // The variance of a median is about π/2 times that of a mean.
    const margin =
      tQuantile(1 - alpha, degreesOfFreedom) * sigma * Math.sqrt(1 + Math.PI / 2 / points.length);
    const noise = logarithmic ? baseline * Math.abs(Math.expm1(worse * margin)) : margin;
    const limit = baseline + worse * Math.max(noise, smallestChange(series, baseline));
    const change = relativeChange(baseline, value);
    const regression = worse * (value - limit) > 0;
    return {
      series: seriesName(series),
      against,
      unit: series.unit,
      baseline,
      value,
      change,
      limit,
      regression,
    };
  });
}
