import { z } from 'zod';
import { groupBy } from '../../base/group-by.js';
import { ascending } from '../../stats/ranks.js';
import {
  badFile,
  getOrAdd,
  isoTime,
  quotedList,
  trialCount,
  type ParsedFile,
  type Series,
  type TrialGroup,
} from './measurement.js';

const QUANTILES = 'podLatencyQuantilesMeasurement';
const PODS = 'podLatencyMeasurement';
const STATISTICS = ['P99', 'P95', 'P50', 'avg', 'max'];
const PRIMARY = 'Ready_P99_ms';
/** A pod's fields, by the name that the quantiles give to the same condition. */
const CONDITION_FIELDS = {
  ContainersReady: 'containersReadyLatency',
  ContainersStarted: 'containersStartedLatency',
  Initialized: 'initializedLatency',
  PodReadyToStartContainers: 'readyToStartContainersLatency',
  PodScheduled: 'schedulingLatency',
  Ready: 'podReadyLatency',
};

const latencySchema = z.number().optional();
export const kubeBurnerSchema = z.array(
  z
    .looseObject({
      metricName: z.string(),
      uuid: z.string().optional(),
      jobName: z.string().default('pods'),
      timestamp: z.string().optional(),
      quantileName: z.string().optional(),
      P99: latencySchema,
      podReadyLatency: latencySchema,
    })
    .refine(
      ({ metricName, quantileName }) => metricName !== QUANTILES || quantileName,
      'expected a quantileName',
    ),
);

type Document = z.infer<typeof kubeBurnerSchema>[number];
type Figure = [metric: string, value: number];

/**
 * Reads kube-burner's pod latencies. A job is a workload, and one execution of it is one trial: its pods wait for
 * each other, so they are no independent samples. Executions are runs of a history, or a variant's repetitions.
 */
export function parseKubeBurner(
  path: string,
  documents: readonly Document[],
  fileIsVariant: boolean,
): ParsedFile {
  const others = documents
    .map(({ metricName }) => metricName)
    .filter((name) => name !== QUANTILES && name !== PODS);
  if (others.length === documents.length) {
    const problem = `it holds kube-burner's ${quotedList(others)}, but no pod latencies.`;
    throw badFile(path, undefined, problem, `Import ${QUANTILES}-JOB.json.`);
  }
  const latencies = documents.filter(({ metricName }) => metricName === QUANTILES || metricName === PODS);
  const isHistory = !fileIsVariant && new Set(latencies.map(({ uuid }) => uuid)).size > 1;
  const groups = new Map<string, TrialGroup>();
  for (const own of groupBy(latencies, ({ uuid, jobName }) => `${uuid}\0${jobName}`).values()) {
    const { uuid = 'no uuid', jobName: workload, timestamp } = own[0]!;
    const run = isHistory ? uuid : undefined;
    const create = (): TrialGroup => ({ run, workload, startedAt: isoTime(timestamp), series: new Map() });
    const group = getOrAdd(groups, `${run}\0${workload}`, create);
    const trial = trialCount(group);
    const stated = own.filter(({ metricName }) => metricName === QUANTILES);
    for (const [metric, value] of stated.length > 0 ? statedFigures(stated) : computedFigures(own)) {
      const describe = (): Series => ({ unit: 'ms', primary: metric === PRIMARY, values: [] });
      getOrAdd(group.series, metric, describe).values[trial] = value;
    }
  }
  const jobs = new Set(latencies.map(({ jobName }) => jobName));
  const message = `${path}: left out ${quotedList(others)}, as only pod latencies are read.`;
  return {
    path,
    job: !isHistory && jobs.size === 1 ? `kube-burner ${[...jobs][0]}` : undefined,
    groups: [...groups.values()],
    warnings: others.length > 0 ? [{ code: 'ignored-measurements', message }] : [],
  };
}

/** kube-burner writes the conditions in random order. */
function statedFigures(documents: readonly Document[]): Figure[] {
  return documents
    .toSorted((a, b) => (a.quantileName ?? '').localeCompare(b.quantileName ?? '', 'en'))
    .flatMap((document) =>
      STATISTICS.flatMap((statistic): Figure[] => {
        const value = document[statistic];
        if (value === undefined) return [];
        return [[`${document.quantileName}_${statistic}_ms`, typeof value === 'number' ? value : NaN]];
      }),
    );
}

/** Percentiles by nearest rank. */
function computedFigures(pods: readonly Document[]): Figure[] {
  return Object.entries(CONDITION_FIELDS).flatMap(([condition, field]) => {
    const sorted = ascending(pods.map((pod) => pod[field]).filter((value) => typeof value === 'number'));
    if (sorted.length === 0) return [];
    const at = (percent: number): number => sorted[Math.ceil((sorted.length * percent) / 100) - 1]!;
    const avg = sorted.reduce((sum, value) => sum + value, 0) / sorted.length;
    return Object.entries({ P99: at(99), P95: at(95), P50: at(50), avg, max: at(100) }).map(
      ([statistic, value]): Figure => [`${condition}_${statistic}_ms`, value],
    );
  });
}
