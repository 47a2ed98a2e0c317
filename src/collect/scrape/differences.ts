import { OWNER_LABELS } from './attribution.js';
import { seriesKey, type Sample, type Scrape } from './exposition.js';

export const PROCESS_START = 'process_start_time_seconds';
const HISTOGRAM_PART = /_(bucket|sum|count)$/;

/** One series over a trial. `value` is its last. */
export interface Change extends Sample {
  /** Absent when the series is gone, or its start is unknown. */
  increase: number | undefined;
  /** It began again from zero, so what it had counted until then is lost. */
  reset: boolean;
  /** It was in the first scrape only, and `value` is from there. */
  gone: boolean;
}

/** Pairs two scrapes' series by their label sets. */
export function differences(before: Scrape, after: Scrape, deviceLabel?: string): Change[] {
  const isDevice = ({ labels }: Sample): boolean =>
    deviceLabel !== undefined && Object.hasOwn(labels, deviceLabel);
  // A device's exporter may add pod labels once the device is taken, and goes on counting.
  const keyOf = (sample: Sample): string =>
    seriesKey(sample.name, sample.labels, isDevice(sample) ? OWNER_LABELS : []);
  const starts = new Map(before.samples.map((sample) => [keyOf(sample), sample.value]));
  const fell = (sample: Sample): boolean => sample.value < (starts.get(keyOf(sample)) ?? -Infinity);
  const restarted = hasRestarted(before, after);

  // A histogram's parts start again together, also those that have since passed their old values.
  const histogramOf = ({ name, labels }: Sample): string | undefined => {
    const family = name.replace(HISTOGRAM_PART, '');
    return family !== name && isDistribution(after, family) ? seriesKey(family, labels, ['le']) : undefined;
  };
  // Negative observations make a sum fall without any reset.
  const resetHistograms = new Set(
    after.samples.filter((sample) => fell(sample) && !sample.name.endsWith('_sum')).map(histogramOf),
  );

  const changes = after.samples.map((sample): Change => {
    const start = starts.get(keyOf(sample));
    const histogram = histogramOf(sample);
    const reset = restarted || (histogram ? resetHistograms.has(histogram) : fell(sample));
    // A series is born with its container or its first event, but a device was counting long before.
    const from = reset ? 0 : (start ?? (isDevice(sample) ? undefined : 0));
    return { ...sample, increase: from === undefined ? undefined : sample.value - from, reset, gone: false };
  });
  const remaining = new Set(after.samples.map(keyOf));
  const gone = before.samples.filter((sample) => !remaining.has(keyOf(sample)));
  return [
    ...changes,
    ...gone.map((sample) => ({ ...sample, increase: undefined, reset: false, gone: true })),
  ];
}

export function isDistribution({ types }: Pick<Scrape, 'types'>, family: string): boolean {
  return types.get(family) === 'histogram' || types.get(family) === 'summary';
}

/** Whether samples of this name only ever go up. Untyped ones are known by the conventional ending. */
export function isCumulative(scrape: Pick<Scrape, 'types'>, name: string): boolean {
  const type = scrape.types.get(name);
  if (type === 'counter' || type === 'gauge') return type === 'counter';
  return (
    name.endsWith('_total') ||
    (HISTOGRAM_PART.test(name) && isDistribution(scrape, name.replace(HISTOGRAM_PART, '')))
  );
}

function hasRestarted(before: Scrape, after: Scrape): boolean {
  const startOf = ({ samples }: Scrape): number =>
    samples.find(({ name }) => name === PROCESS_START)?.value ?? NaN;
  // It is worked out from the boot time, which moves by a second as the clock is adjusted.
  return startOf(after) - startOf(before) > 1.5;
}
