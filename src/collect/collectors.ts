import { parseCpuList } from '../base/cpuset.js';
import type { CollectorSpec } from '../experiment/experiment.js';
import type { Collector } from './collector.js';
import { daemonCollector } from './daemons.js';
import { featureCollector } from './features.js';
import { probeCollector } from './probe.js';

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
