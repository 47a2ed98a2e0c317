import { z } from 'zod';
import { durationValue, textValue } from './values.js';

const MAX_SOURCES = 16;
const MAX_METRICS_PER_SOURCE = 100;

const labelName = z.string().regex(/^[A-Za-z_]\w*$/, 'Use letters, digits and _.');

const scrapedMetricSchema = z.strictObject({
  series: z
    .string()
    .regex(/^[A-Za-z_:][\w:]*$/, 'Write the name alone, and its labels under `labels`.')
    .describe("Its name at the source. A histogram's _count and _sum are counters."),
  labels: z.record(labelName, textValue).optional().describe('Only series with these labels are summed.'),
  of: z.enum(['workload', 'neighbour']).optional().describe('Only series that belong to this pod.'),
  take: z
    .enum(['increase', 'last', 'mean', 'p50', 'p90', 'p99'])
    .optional()
    .describe('Default: increase for a counter, last for a gauge, mean for a histogram or summary.'),
  unit: z.string().min(1).describe("The series' own: values are not converted."),
  better: z.enum(['lower', 'higher']).optional().describe('Default: lower.'),
});

const sourceSchema = z.strictObject({
  url: z
    .string()
    .optional()
    .describe(
      'Scraped from the machine that runs nodebench, past any proxy. The only kind that needs no Kubernetes.',
    ),
  pod: z
    .strictObject({
      namespace: z
        .string()
        .regex(/^[a-z\d][a-z\d-]*$/, 'Use lower-case letters, digits and -.')
        .optional()
        .describe('Default: any.'),
      labels: z.record(z.string(), textValue),
    })
    .optional()
    .describe('The running pod on the measured node that has these `labels`, in any or one `namespace`.'),
  port: z.int().min(1).max(65_535).optional().describe("The pod's port, or else the node's."),
  path: z
    .string()
    .regex(/^\/[!-~]*$/, 'Write a path like /metrics.')
    .optional()
    .describe('Default: /metrics. Without a port it is a path of the kubelet.'),
  tls: z
    .strictObject({
      caFile: z.string().min(1).optional().describe("PEM. Default: the system's authorities."),
      serverName: z.string().min(1).optional().describe('The name in its certificate, which a pod needs.'),
    })
    .optional(),
  tokenFile: z.string().min(1).optional().describe('A file that holds a bearer token, read for each scrape.'),
  tokenEnv: z.string().min(1).optional().describe('An environment variable that holds a bearer token.'),
  deviceLabel: labelName.optional().describe("The label that holds a device plugin's device ID."),
  delay: durationValue.optional().describe('A pause before the second scrape, for a source that caches.'),
  timeout: durationValue.optional().describe('For a scrape, and for fresh samples. Default: 10s.'),
  metrics: z
    .record(
      z.string().regex(/^[a-z][a-z0-9_]{0,62}$/, 'Use lower-case letters, digits and _, ending in the unit.'),
      scrapedMetricSchema,
    )
    .refine(
      (metrics) => Object.keys(metrics).length <= MAX_METRICS_PER_SOURCE,
      `List at most ${MAX_METRICS_PER_SOURCE} metrics.`,
    )
    .optional()
    .describe('Up to 100. Each appears in results as SOURCE.NAME.'),
});

export const metricSourceFields = {
  metricSources: z
    .record(
      z.string().regex(/^[a-z][a-z0-9-]{0,31}$/, 'Use up to 32 lower-case letters, digits and -.'),
      sourceSchema.nullable(),
    )
    .refine((sources) => Object.keys(sources).length <= MAX_SOURCES, `List at most ${MAX_SOURCES} sources.`)
    .optional()
    .describe(
      'Up to 16 Prometheus endpoints by name. Built in: kubelet, kubelet-resource, cadvisor, containerd, node-exporter.',
    ),
  podResources: z
    .boolean()
    .optional()
    .describe(
      "Checks each placement against the kubelet's pod-resources API. On when a source has a deviceLabel.",
    ),
};

export type SourceSpec = z.infer<typeof sourceSchema>;
export type ScrapedMetric = z.infer<typeof scrapedMetricSchema>;

/** A source with its defaults. */
export interface MetricSource extends Omit<SourceSpec, 'timeout' | 'delay'> {
  name: string;
  path: string;
  timeoutMs: number;
  delayMs: number;
  /** By their names in results. */
  metrics: Record<string, ScrapedMetric>;
}
