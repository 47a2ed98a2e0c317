import { parseDurationMs } from '../../base/duration.js';
import type { PodStarts } from '../../experiment/drivers.js';
import type { DriverPlanner } from './planner.js';

// For estimates only: to see a batch run.
const BATCH_S = 0.5;

export const podStarts: DriverPlanner<PodStarts> = {
  plan({
    params: { pods = '1', batch = '1', interval = '0s', background = '0', spread = '1s' },
    maxPods,
    refuse,
  }) {
    const count = (text: string, least: number): number =>
      /^\d+$/.test(text) && Number(text) >= least ? Number(text) : NaN;
    const starts = {
      pods: count(pods, 1),
      batch: count(batch, 1),
      intervalMs: parseDurationMs(interval) ?? NaN,
      background: count(background, 0),
      spreadMs: parseDurationMs(spread) ?? NaN,
    };
    if (Object.values(starts).some(Number.isNaN))
      throw refuse(
        'has a parameter that it cannot use.',
        'pods and batch are whole numbers from 1, background from 0, and interval and spread durations like 100ms.',
      );
    const startedFirst = starts.background || Number(starts.spreadMs > 0 && starts.pods < maxPods);
    return { driver: { kind: 'pod-starts', ...starts, startedFirst } };
  },
  podCount: ({ pods, startedFirst }) => pods + startedFirst,
  seconds({ pods, batch, intervalMs, spreadMs }) {
    const batches = Math.ceil(pods / batch);
    return batches * (BATCH_S + spreadMs / 2000) + ((pods - batches) * intervalMs) / 1000;
  },
  describe: ({ pods, batch, background }) =>
    `${pods} idle pods, ${batch} at a time, beside ${background} others`,
  runtimeMetrics: /^(container_start|phase)_/,
  // The primary moves in steps of the relist period over the number of pods, and so misses a smaller change.
  alsoGates: 'container_start_p50_ms',
};
