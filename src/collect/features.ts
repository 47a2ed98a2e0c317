import { messageOf } from '../base/errors.js';
import { judgeFeatures } from '../features/proof.js';
import { TrialFault, type ClusterAccess } from '../pods/bench-node.js';
import type { Collector } from './collector.js';
import { parseExposition } from './scrape/exposition.js';

/** Reads what a variant's features did. `counters` are fetched in every variant, so that all pay for it alike. */
export function featureCollector(counters: readonly string[]): Collector {
  return {
    window: 'trial',
    async start({ node, variant, pods, evidence, signal }) {
      return async () => {
        const containers = pods.flatMap(({ plan, probes }) =>
          Object.entries(probes).flatMap(([name, { placement }]) =>
            placement ? { pod: plan, name, inside: placement } : [],
          ),
        );
        const counts =
          counters.length > 0
            ? await readCounters(node.cluster!, counters, signal)
            : new Map<string, number>();
        const { proofs, failure } = judgeFeatures({ variant, containers, counters: counts });
        if (failure) throw new TrialFault('invalid', 'feature', failure);
        Object.assign(evidence.proofs, proofs);
      };
    },
  };
}

async function readCounters(
  { client, nodeName }: ClusterAccess,
  names: readonly string[],
  signal: AbortSignal,
): Promise<Map<string, number>> {
  try {
    const text = await client.text(`/api/v1/nodes/${nodeName}/proxy/metrics`, { signal });
    const { samples } = parseExposition(text, (name) => names.includes(name));
    return new Map(samples.map(({ name, value }) => [name, value]));
  } catch (cause) {
    signal.throwIfAborted();
    throw new TrialFault(
      'invalid',
      'feature',
      `the kubelet's metrics could not be read: ${messageOf(cause)}`,
    );
  }
}
