import { z } from 'zod';
import {
  badFile,
  directionOfUnit,
  quoted,
  unitSuffix,
  type Measurement,
  type ParsedFile,
} from './measurement.js';

export const perfDataSchema = z.object({
  dataItems: z
    .array(
      z.object({
        data: z.record(z.string(), z.number()).nullable(),
        unit: z.string().default(''),
        labels: z.record(z.string(), z.string()).nullish(),
      }),
    )
    .nullable(),
});

/** Labels that change from run to run, and so would keep an item from matching itself. */
const PASSING_LABELS = new Set(['Count', 'SlowCount', 'node']);

/** Reads Kubernetes' PerfData. An item is a workload and its buckets are metrics, with one value each. */
export function parsePerfData(path: string, { dataItems }: z.infer<typeof perfDataSchema>): ParsedFile {
  const measurements: Measurement[] = [];
  const empty: string[] = [];
  for (const { data, unit, labels } of dataItems ?? []) {
    const workload = workloadOf(labels ?? {});
    const buckets = Object.entries(data ?? {});
    // clusterloader2 writes zeros when it had no samples.
    if (buckets.every(([, value]) => value === 0)) {
      empty.push(workload);
      continue;
    }
    for (const [bucket, value] of buckets) {
      const metric = unit ? `${bucket}_${unitSuffix(unit)}` : bucket;
      measurements.push({ workload, metric, value, unit, better: directionOfUnit(unit) });
    }
  }
  if (empty.length === 0) return { path, measurements, warnings: [] };
  if (measurements.length === 0) {
    const problem = 'every value is zero, which in PerfData means that there were no samples.';
    throw badFile(path, undefined, problem, 'Import the file of a run that measured something.');
  }
  const message = `${path}: left out ${empty.map(quoted).join(', ')}: all zeros, which means no samples.`;
  return { path, measurements, warnings: [{ code: 'no-samples', message }] };
}

function workloadOf(labels: Record<string, string>): string {
  const keys = Object.keys(labels).filter((key) => !PASSING_LABELS.has(key));
  return (
    keys
      .sort()
      .map((key) => labels[key])
      .filter(Boolean)
      .join('/') || 'unlabelled'
  );
}
