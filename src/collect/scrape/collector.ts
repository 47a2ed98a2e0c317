import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../base/errors.js';
import { printable } from '../../base/printable.js';
import { mapValues } from '../../base/record.js';
import { withDeadline } from '../../base/waiting.js';
import type { ContainerResources } from '../pod-resources.js';
import { CONTAINER_ID_LABEL, ownersOf, type Owner } from './attribution.js';
import { differences, isCumulative, PROCESS_START } from './differences.js';
import { scrapeSource } from './endpoint.js';
import type { Scrape } from './exposition.js';
import { figureOf, type Figure, type Observation } from './figures.js';
import type { CollectorSpec } from '../../experiment/experiment.js';
import type { MetricSource } from '../../job/metric-sources.js';
import type { SourceOutcome } from '../../result/format.js';
import { readContainerIds, readPodResources, witnessPlacement } from '../assignments.js';
import type { Collector, Scene } from '../collector.js';
import type { Evidence } from '../evidence.js';
import { POD_RESOURCES } from '../sources.js';

const RESCRAPE_MS = 1000;
const MAX_REASON_LENGTH = 300;

/** What every source's second scrape is read against. */
interface Ending extends Pick<Observation, 'pods' | 'endedAtMs'> {
  resources: ContainerResources[] | undefined;
}

type ScrapeSpec = Extract<CollectorSpec, { kind: 'scrape' }>;

/**
 * Scrapes every source before the trial's pods are made, and again when their programs have ended but their
 * containers still exist. Nothing is scraped in between.
 */
export function scrapeCollector(spec: ScrapeSpec): Collector {
  return {
    window: 'trial',
    async start(scene) {
      const firstScrapes = spec.sources.map((source) => scrapeOnce(source, scene));
      await Promise.allSettled(firstScrapes);
      return () => addReadings(spec, firstScrapes, scene);
    },
  };
}

async function addReadings(
  { sources, podResources }: ScrapeSpec,
  firstScrapes: Promise<Scrape>[],
  context: Scene,
): Promise<void> {
  const { evidence, node } = context;
  const endedAtMs = Date.now();
  const ownerOf = (role: string): Owner | undefined => {
    const { name: pod, plan } = context.pods.find((each) => each.plan.role === role) ?? {};
    return pod ? { namespace: node.cluster?.namespace, pod, container: plan?.program?.container } : undefined;
  };
  const pods = { workload: ownerOf('measured'), neighbour: ownerOf('neighbour') };
  const outcomes: Record<string, SourceOutcome> = (evidence.sources = {});
  let resources: ContainerResources[] | undefined;
  if (podResources) {
    try {
      resources = await readPodResources(context);
      outcomes[POD_RESOURCES] = { status: 'ok' };
    } catch (error) {
      outcomes[POD_RESOURCES] = failure(error);
    }
  }

  const results = await Promise.allSettled(
    sources.map(async (source, index) =>
      observe(source, await firstScrapes[index]!, { pods, endedAtMs, resources }, context),
    ),
  );
  results.forEach((result, index) => {
    const source = sources[index]!;
    if (result.status === 'fulfilled') {
      outcomes[source.name] = { status: 'ok', seriesCount: result.value.seriesCount };
      addFigures(evidence, result.value.figures);
      evidence.files['series.log'] =
        `${String(evidence.files['series.log'] ?? '')}${seriesLines(source, result.value.observation)}`;
    } else {
      outcomes[source.name] = failure(result.reason);
      addFigures(
        evidence,
        mapValues(source.metrics, () => ({ missing: 'its source failed' })),
      );
    }
  });
  if (resources && pods.workload) witnessPlacement(evidence, resources, pods.workload);
}

function scrapeOnce(source: MetricSource, { node, signal }: Scene): Promise<Scrape> {
  return withDeadline({ what: 'its answer', timeoutMs: source.timeoutMs, signal }, (waiting) =>
    scrapeSource(source, node.cluster, waiting),
  );
}

/** Scrapes until the source's samples are from after the trial, or its time is up. */
async function observe(
  source: MetricSource,
  before: Scrape,
  { pods, endedAtMs, resources }: Ending,
  context: Scene,
): Promise<{ observation: Observation; figures: Record<string, Figure>; seriesCount: number }> {
  const { deviceLabel, metrics, delayMs, timeoutMs } = source;
  await sleep(delayMs, undefined, { signal: context.signal });
  const giveUpAtMs = performance.now() + timeoutMs;
  let containersById: Map<string, Owner> | undefined;
  for (;;) {
    const after = await scrapeOnce(source, context);
    if (after.samples.some(({ labels }) => labels[CONTAINER_ID_LABEL]))
      containersById ??= await readContainerIds(context, pods, timeoutMs);
    const changes = differences(before, after, deviceLabel).map((change) => ({
      ...change,
      owners: ownersOf(change.labels, { deviceLabel, resources, containersById }),
    }));
    const observation = { changes, types: after.types, pods, endedAtMs };
    const figures = mapValues(metrics, (rule) => figureOf(rule, observation));
    const isEarly = Object.values(figures).some((figure) => 'early' in figure && figure.early);
    if (!isEarly || performance.now() + RESCRAPE_MS > giveUpAtMs)
      return { observation, figures, seriesCount: after.seriesCount };
    await sleep(RESCRAPE_MS, undefined, { signal: context.signal });
  }
}

function addFigures(evidence: Evidence, figures: Record<string, Figure>): void {
  for (const [name, figure] of Object.entries(figures)) {
    if ('missing' in figure) evidence.add(name, undefined, figure.missing);
    else {
      evidence.add(name, figure.value);
      if (figure.lowerBound) evidence.lowerBounds.push(name);
    }
  }
}

/** Counters that stood still are left out: they are most of a scrape. */
function seriesLines({ name: source }: MetricSource, observation: Observation): string {
  const lines = observation.changes.flatMap(({ name, labels, value, increase, reset, gone, owners }) => {
    const cumulative = isCumulative(observation, name);
    if (gone || name === PROCESS_START || (cumulative && increase === 0 && !reset)) return [];
    const figures = cumulative ? { increase, ...(reset && { reset }) } : { last: value };
    return `${JSON.stringify({ source, name, labels, ...figures, ...(owners.length > 0 && { owners }) })}\n`;
  });
  return lines.join('');
}

function failure(error: unknown): SourceOutcome {
  // A host with several addresses fails once for each.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  const reason = printable(messageOf(cause)).replace(/\s+/g, ' ').slice(0, MAX_REASON_LENGTH);
  return { status: 'failed', reason };
}
