import { z } from 'zod';
import { groupBy } from '../../base/group-by.js';
import { isTimeUnit } from '../units.js';
import { inferDirection } from './direction.js';
import {
  badFile,
  getOrAdd,
  isoTime,
  quotedList,
  unitSuffix,
  type ParsedFile,
  type Series,
  type TrialGroup,
} from './measurement.js';

const labelsSchema = z.record(z.string(), z.string()).nullish();
const itemSchema = z.object({
  data: z.record(z.string(), z.number()).nullable(),
  unit: z.string().default(''),
  labels: labelsSchema,
});
export const perfDataSchema = z.object({
  dataItems: z.array(itemSchema).nullable(),
  labels: z.record(z.string(), z.coerce.string()).nullish(),
});

type Item = z.infer<typeof itemSchema>;

/** Labels that change from run to run, and so would keep an item from matching itself. */
const PASSING_LABELS = new Set(['Count', 'SlowCount', 'node']);
/** Kubernetes states its latency objectives for the 99th percentile, and evicts by the working set. */
const GATED_BUCKETS = ['perc99', 'perc95', 'perc90', 'perc50', 'average', 'batch', 'workingset'];
/** The high percentiles of a throughput are its best moments. */
const GATED_RATE_BUCKETS = ['perc50', 'average', ...GATED_BUCKETS];

/** Reads Kubernetes' PerfData. An item is a workload and its buckets are metrics, with one value each. */
export function parsePerfData(
  path: string,
  { dataItems, labels }: z.infer<typeof perfDataSchema>,
): ParsedFile {
  const { test, image, machine, timestamp } = labels ?? {};
  const items = dataItems ?? [];
  const podsStarted = items.some((item) => item.labels?.Metric === 'pod_startup' && !isAllZero(item));
  const empty = new Set(items.filter((item) => lacksSamples(item, podsStarted)));
  if (empty.size > 0 && empty.size === items.length) {
    const problem = 'every value is zero, which in PerfData means that there were no samples.';
    throw badFile(path, undefined, problem, 'Import the file of a run that measured something.');
  }
  const variant = [image, machine].filter(Boolean).join(' ') || undefined;
  const nameOf = (item: Item): string =>
    [test, ...identifyingLabels(item)].filter(Boolean).join('/') || 'unlabelled';
  const groups = [
    ...groupBy(
      items.filter((item) => !empty.has(item)),
      nameOf,
    ),
  ].map(([workload, own]): TrialGroup => ({
    variant,
    workload,
    machine: machine ? { machine } : undefined,
    startedAt: isoTime(Number(timestamp) * 1000),
    series: seriesOf(own),
  }));
  // The node tests write a file for each test and kind of data.
  const kinds = new Set(items.map((item) => item.labels?.resource ?? item.labels?.datatype));
  const job = test && [test, ...kinds, variant && `on ${variant}`].filter(Boolean).join(' ');
  const message = `${path}: left out ${quotedList([...empty].map(nameOf))}: all zeros, which means no samples.`;
  return {
    path,
    job: job || undefined,
    groups,
    warnings: empty.size > 0 ? [{ code: 'no-samples', message }] : [],
  };
}

function isAllZero({ data }: Item): boolean {
  return Object.values(data ?? {}).every((value) => value === 0);
}

/**
 * clusterloader2 writes latencies of zero when it had no samples. They are real where it counted samples, or saw
 * pods start: some phases of a start are timed in whole seconds. A count or a rate of zero is always real.
 */
function lacksSamples(item: Item, podsStarted: boolean): boolean {
  if (Object.keys(item.data ?? {}).length === 0) return true;
  if (!isAllZero(item)) return false;
  const count = item.labels?.Count;
  return isTimeUnit(item.unit) && (count === undefined ? !podsStarted : !(Number(count) > 0));
}

function identifyingLabels({ labels }: Item): string[] {
  const keys = Object.keys(labels ?? {}).filter((key) => !PASSING_LABELS.has(key));
  return keys.sort().map((key) => labels![key]!);
}

function seriesOf(items: readonly Item[]): Map<string, Series> {
  const series = new Map<string, Series>();
  for (const item of items) {
    const { unit } = item;
    const subject = identifyingLabels(item).join(' ');
    const buckets = Object.entries(item.data ?? {});
    // The unit goes first, as it does for the metric: a test's name may hold any word.
    const better = inferDirection('', unit) ?? inferDirection(subject, unit);
    const preferred = better === 'higher' ? GATED_RATE_BUCKETS : GATED_BUCKETS;
    const gated = preferred.find((name) => buckets.some(([bucket]) => bucket.toLowerCase() === name));
    // The first metric is the primary one.
    const rank = ([bucket]: [string, number]): number => Number(bucket.toLowerCase() !== gated);
    for (const [bucket, value] of buckets.toSorted((a, b) => rank(a) - rank(b))) {
      const metric = unit ? `${bucket}_${unitSuffix(unit)}` : bucket;
      getOrAdd(series, metric, (): Series => ({ unit, subject, values: [] })).values.push(value);
    }
  }
  return series;
}
