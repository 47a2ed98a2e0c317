import { judgeFeatures } from '../features/proof.js';
import { TrialFault } from '../pods/bench-node.js';
import type { Collector } from './collector.js';
import { readKubeletCounters } from './kubelet-counters.js';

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
        const samples =
          counters.length > 0 ? await readKubeletCounters({ node, signal }, 'metrics', counters) : [];
        const counts = new Map(samples.map(({ name, value }) => [name, value]));
        const { proofs, failure } = judgeFeatures({ variant, containers, counters: counts });
        if (failure) throw new TrialFault('invalid', 'feature', failure);
        Object.assign(evidence.proofs, proofs);
      };
    },
  };
}
