import { parseCpuList } from '../base/cpuset.js';
import type { CollectorSpec } from '../experiment/experiment.js';
import type { Collector } from './collector.js';
import { featureCollector } from './features.js';
import { outsideCpuSeconds } from './disturbance.js';
import { probeCollector } from './probe.js';

const daemonCollector: Collector = {
  window: 'work',
  async start({ node: { cluster }, variant, evidence }) {
    const [before, own] = [await cluster?.readUsage?.(), process.cpuUsage()];
    return async () => {
      const after = await cluster?.readUsage?.();
      const { user, system } = process.cpuUsage(own);
      const outside =
        before && after && outsideCpuSeconds(before, after, variant.machine) - (user + system) / 1e6;
      evidence.add(
        'outside_cpu_s',
        outside && Math.max(0, outside),
        'this provider cannot tell its node from the rest of the machine',
      );
      const reason = 'this provider cannot see the daemon';
      for (const daemon of ['kubelet', 'runtime'] as const) {
        const cpuSeconds = (after?.[daemon].cpuSeconds ?? NaN) - (before?.[daemon].cpuSeconds ?? NaN);
        evidence.add(`${daemon}_cpu_s`, cpuSeconds, reason);
        evidence.add(`${daemon}_memory_bytes`, after?.[daemon].memoryBytes, reason);
      }
    };
  },
};

const addonCollector: Collector = {
  window: 'placed',
  async start({ node: { cluster }, evidence, signal }) {
    const placements = [evidence.placement, ...evidence.containers.map(({ placement }) => placement)];
    const exclusive = placements.flatMap((placement) =>
      placement?.exclusive ? parseCpuList(placement.cpus)! : [],
    );
    await cluster!.proveAddons!(exclusive, signal);
    return () => cluster!.proveAddons!([], signal);
  },
};

export async function createCollector(spec: CollectorSpec): Promise<Collector> {
  switch (spec.kind) {
    case 'probe':
      return probeCollector;
    case 'daemons':
      return daemonCollector;
    case 'addons':
      return addonCollector;
    case 'features':
      return featureCollector(spec.counters);
    case 'profile':
      return (await import('./profile.js')).profileCollector;
    case 'scrape':
      return (await import('./scrape/collector.js')).scrapeCollector(spec);
  }
}
