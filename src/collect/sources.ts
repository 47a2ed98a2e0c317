import { parseDurationMs } from '../base/duration.js';
import { isLoopback } from '../base/http.js';
import { suggest } from '../base/suggestion.js';
import { pathFrom, type Job } from '../job/load.js';
import type { MetricSource, SourceSpec } from '../job/metric-sources.js';
import type { MetricInfo } from '../result/format.js';
import { STANDARD_SOURCES } from './standard-sources.js';

/** How the kubelet's pod-resources API is listed among a trial's sources. */
export const POD_RESOURCES = 'pod-resources';
export const DEFAULT_TIMEOUT_MS = 10_000;

type Objection = [key: keyof SourceSpec, message: string, hint: string];

/** The job's sources with their defaults. Throws an input error for one that could never be scraped. */
export function sourcesOf({ spec, file }: Job): MetricSource[] {
  return Object.entries(spec.metricSources ?? {}).map(([name, given]) => {
    const standard = Object.hasOwn(STANDARD_SOURCES, name) ? STANDARD_SOURCES[name] : undefined;
    const { timeout, delay, tls, tokenFile, ...source } = { ...standard, ...given };
    const metrics = Object.entries({ ...standard?.metrics, ...given?.metrics });
    const objection = objectionTo(name, given ?? {}, { ...standard, ...given }, metrics.length);
    if (objection) {
      const [key, message, hint] = objection;
      throw file.errorAt(['metricSources', name, key], `metric source ${name} ${message}.`, hint);
    }
    return {
      ...source,
      name,
      path: source.path ?? '/metrics',
      tls: tls && { ...tls, caFile: tls.caFile && pathFrom(file, tls.caFile) },
      tokenFile: tokenFile && pathFrom(file, tokenFile),
      timeoutMs: timeout ? parseDurationMs(timeout)! : DEFAULT_TIMEOUT_MS,
      delayMs: delay ? parseDurationMs(delay)! : 0,
      // No other metric's name may hold a dot.
      metrics: Object.fromEntries(metrics.map(([metric, rule]) => [`${name}.${metric}`, rule])),
    };
  });
}

export function describeScrapedMetrics(job: Job): Record<string, MetricInfo> {
  return Object.fromEntries(
    sourcesOf(job).flatMap(({ name: source, metrics }) =>
      Object.entries(metrics).map(([name, { unit, better = 'lower' }]) => [name, { unit, better, source }]),
    ),
  );
}

export function needsPodResources({ spec }: Job): boolean {
  return spec.podResources ?? Object.values(spec.metricSources ?? {}).some((source) => source?.deviceLabel);
}

/** For a provider without Kubernetes, where only a `url` can be scraped. */
export function refuseClusterSources(job: Job, provider: string, hint: string): void {
  const source = sourcesOf(job).find(({ url }) => !url);
  const path = source ? ['metricSources', source.name] : needsPodResources(job) && ['podResources'];
  if (!path) return;
  throw job.file.errorAt(path, `the ${provider} provider has no node to ask for ${path.at(-1)}.`, hint);
}

function objectionTo(
  name: string,
  given: SourceSpec,
  source: SourceSpec,
  metrics: number,
): Objection | undefined {
  const { url, pod, port, path, tls, tokenFile, tokenEnv } = source;
  const secret = (['tokenFile', 'tokenEnv', 'tls'] as const).find((key) => source[key]);
  if (name === POD_RESOURCES)
    return [
      'url',
      "has the name of the kubelet's API",
      'Write `podResources: true`, or choose another name.',
    ];
  if (!url && !pod && !port && !path) {
    const builtIn = suggest(name, Object.keys(STANDARD_SOURCES));
    return ['url', 'is not built in, and has no url, pod, port or path', builtIn];
  }
  if (metrics === 0) return ['metrics', 'lists no metrics', 'Name the series to keep under `metrics`.'];
  if (tokenFile && tokenEnv) return ['tokenEnv', 'has two tokens', 'Keep tokenFile or tokenEnv.'];
  if (url) return objectionToUrl(url, given);
  if (pod && Object.keys(pod.labels).length === 0)
    return ['pod', 'has no labels to find its pod by', 'Write them like { app: exporter }.'];
  if (pod && !port) return ['pod', 'has no port', 'Add the port on which the pod serves metrics.'];
  if (pod && tls && !tls.serverName)
    return ['tls', 'has no name to check the certificate against', 'Add tls.serverName.'];
  if (!pod && secret)
    return [
      secret,
      `is reached through the API server, which cannot use ${secret}`,
      'Give it a pod or a url.',
    ];
  return undefined;
}

function objectionToUrl(url: string, given: SourceSpec): Objection | undefined {
  const clash = (['pod', 'port', 'path'] as const).find((key) => given[key]);
  if (clash) return [clash, `has both url and ${clash}`, 'A url is the whole address.'];
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    return ['url', 'has no http:// or https:// URL', 'Write it like https://host.example:9100/metrics.'];
  const { protocol, hostname, username, password } = new URL(url);
  if (username || password) return ['url', 'has a password in its URL', 'Use tokenFile or tokenEnv.'];
  if (protocol === 'https:') return undefined;
  if (given.tls) return ['tls', 'has tls settings and an http:// URL', 'Write https://.'];
  if ((given.tokenFile ?? given.tokenEnv) && !isLoopback({ hostname }))
    return ['url', 'would send its token unencrypted', 'Write https://.'];
  return undefined;
}
