import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Pod } from '@kubernetes/client-node';
import { parseBytes, parseMillicores } from '../../base/quantity.js';
import { RELIST_PERIOD_MS, type PodResizes } from '../../experiment/drivers.js';
import { ApiError } from '../../kube/client.js';
import { PodWatch } from '../../kube/pod-watch.js';
import { TrialFault } from '../../pods/bench-node.js';
import { faultOf } from '../../pods/pod-status.js';
import type { TrialContext } from '../trial-context.js';
import {
  addPercentiles,
  awaitKubelet,
  measured,
  percentileOf,
  spreadPausesMs,
  startPods,
} from './idle-pods.js';
import { watchNodeClock } from './node-clock.js';

// The kubelet syncs a pod only once it has relisted since the last sync, and a new pod is synced twice.
const QUIET_MS = 2 * RELIST_PERIOD_MS;
/** With each one's column in the lines of workloads/idler/limits.c. */
const RESOURCES = { cpu: { column: 1, parse: parseMillicores }, memory: { column: 2, parse: parseBytes } };

interface Resize {
  name: string;
  requestedAtMs: number;
  reportedAtMs: number;
}

/** Raises one limit of each pod in turn. The container itself notes when its cgroup changes. */
export async function measurePodResizes(context: TrialContext, driver: PodResizes): Promise<void> {
  const { node, evidence, round, signal } = context;
  const { client, namespace, runOnNode } = node.cluster!;
  await node.cluster!.settle(signal);
  const pods = await startPods(context, driver.pods);
  const readClock = await watchNodeClock(runOnNode!);
  const watch = new PodWatch(client, namespace);
  const resizes: Resize[] = [];
  try {
    await watch.start();
    await sleep(QUIET_MS, undefined, { signal });
    await measured(context, async () => {
      for (const [index, pauseMs] of spreadPausesMs(pods.length, RELIST_PERIOD_MS, round).entries()) {
        await sleep(pauseMs, undefined, { signal });
        resizes.push(await resize(context, driver, pods[index]!.name!, watch));
      }
    });
  } finally {
    watch.stop();
  }
  const { offsetMs, errorMs } = await readClock();
  const latenciesMs: number[] = [];
  for (const { name, requestedAtMs } of resizes) {
    const log = await readLog(context, name);
    latenciesMs.push(resizedAtMs(log, driver, requestedAtMs + offsetMs - errorMs) - offsetMs - requestedAtMs);
  }
  evidence.proofs.InPlacePodVerticalScaling = `a running container's cgroup took a new ${driver.resource} limit`;
  addPercentiles(evidence, 'resize', latenciesMs);
  const reportedMs = resizes.map(({ requestedAtMs, reportedAtMs }) => reportedAtMs - requestedAtMs);
  evidence.add('resize_reported_p50_ms', percentileOf(reportedMs, 50));
}

async function resize(
  context: TrialContext,
  { resource, limit }: PodResizes,
  name: string,
  watch: PodWatch,
): Promise<Resize> {
  const { client, namespace } = context.node.cluster!;
  const { parse } = RESOURCES[resource];
  const container = containerOf(context);
  const isReported = ({ status }: V1Pod): boolean => {
    const { resources } = status?.containerStatuses?.find((each) => each.name === container) ?? {};
    return parse(resources?.limits?.[resource] ?? '') === parse(limit);
  };
  const { reconnects } = watch;
  const requestedAtMs = performance.now();
  await client
    .text(`/api/v1/namespaces/${namespace}/pods/${name}/resize`, {
      method: 'PATCH',
      contentType: 'application/strategic-merge-patch+json',
      body: { spec: { containers: [{ name: container, resources: { limits: { [resource]: limit } } }] } },
      signal: context.signal,
    })
    .catch(asTrialFault);
  const outcome = await awaitKubelet(context, 'the kubelet to report the resize', (signal) =>
    watch.until(
      name,
      ({ pod, seenAtMs }) => pod && (faultOf(pod) ?? (isReported(pod) ? seenAtMs : undefined)),
      signal,
    ),
  );
  if (outcome instanceof TrialFault) throw outcome;
  if (watch.reconnects === reconnects) return { name, requestedAtMs, reportedAtMs: outcome };
  throw new TrialFault('invalid', 'node', 'the watch on pods dropped, so a resize may have been seen late');
}

function readLog(context: TrialContext, name: string): Promise<string> {
  const { client, namespace } = context.node.cluster!;
  const path = `/api/v1/namespaces/${namespace}/pods/${name}/log?container=${containerOf(context)}`;
  return client.text(path, { signal: context.signal }).catch(asTrialFault);
}

/** On the node's clock. The kubelet's report rests on the runtime's word, so only the cgroup proves a resize. */
function resizedAtMs(log: string, { resource, limit }: PodResizes, requestedAtMs: number): number {
  const { column, parse } = RESOURCES[resource];
  const lines = log
    .trim()
    .split('\n')
    .map((line) => line.split(' ').map(Number));
  const atMs = lines.find((line) => line[column] === parse(limit))?.[0];
  if (atMs !== undefined && atMs >= requestedAtMs) return atMs;
  const shown = atMs === undefined ? 'never showed it' : 'showed it before it was asked for';
  throw new TrialFault(
    'invalid',
    'resize',
    `the kubelet reported a ${resource} limit of ${limit}, and the cgroup ${shown}`,
  );
}

function containerOf({ plan }: TrialContext): string {
  return plan.pods[0]!.spec.containers[0]!.name;
}

function asTrialFault(error: unknown): never {
  throw error instanceof ApiError ? new TrialFault('failed', 'node', error.message) : error;
}
