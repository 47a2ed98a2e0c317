import type { PreparedAddons } from '../../addons/prepare.js';
import { formatCpuList } from '../../base/cpuset.js';
import { mapValues } from '../../base/record.js';
import type { Binary } from '../../cluster/binaries/resolve.js';
import { parseNodeUsage } from '../../cluster/cgroup-figures.js';
import { connectToDebugServer } from '../../cluster/debug-servers.js';
import { EmbeddedNode, type NodeOptions } from '../../cluster/embedded-node.js';
import { CONTAINERD_METRICS_PORT, NODE_NAME, TRIAL_NAMESPACE } from '../../cluster/layout.js';
import type { Experiment, Variant } from '../../experiment/experiment.js';
import { PAUSE_IMAGE } from '../../experiment/image-recipe.js';
import type { Host, LocalFile } from '../../host/host.js';
import { Pods } from '../../pods/pods.js';
import type { PodImages } from '../../workload/prepare.js';
import { admitExperiment, type ClusterDriver } from '../cluster-testbed.js';
import type { TestbedContext } from '../testbed.js';
import { watchContainers } from './container-watcher.js';
import { componentsOf, nameInNode, type NodePrograms } from './node-programs.js';
import { mountDisk } from './disk.js';

/** All that an embedded node is made of, fetched and built. */
export interface NodeParts extends NodePrograms {
  host: Host;
  ownFiles: Record<string, LocalFile>;
  images: PodImages;
  addons: PreparedAddons | undefined;
}

/** Starts a cluster with the runtime of `first`, and no kubelet yet. */
export async function bootNode(
  { host, ownFiles, shared, tools, kubelets, images, addons }: NodeParts,
  experiment: Experiment,
  first: Variant,
  context: TestbedContext & Pick<NodeOptions, 'isResident' | 'isFrozen'>,
): Promise<ClusterDriver & { freezerFile: string }> {
  const { timeouts, onWarning, isResident, isFrozen } = context;
  const sources = experiment.collectors.flatMap((collector) =>
    collector.kind === 'scrape' ? collector.sources : [],
  );
  const binaries = [...shared, ...tools[first.name]!];
  const node = await EmbeddedNode.start(host, {
    runtimeConfig: first.node.runtime.config,
    programs: Object.fromEntries([
      ...Object.entries(ownFiles),
      ...binaries.map((binary) => [nameInNode(binary), binary] as const),
      ...Object.values(kubelets).map((binary) => [kubeletProgram(binary), binary] as const),
    ]),
    imageArchives: archivesOf({ images, addons }),
    imageAliases: mapValues(addons?.images ?? {}, ({ reference }) => reference),
    controllers: addons?.controllers ?? [],
    sandboxImage: images[PAUSE_IMAGE]!.reference,
    runtimeMetrics: sources.some(({ url, pod, port }) => !url && !pod && port === CONTAINERD_METRICS_PORT),
    cpus: first.machine.outsideLimits && formatCpuList(first.machine.cpus.map(({ id }) => id)),
    reservedCpus: formatCpuList(experiment.reservedCpus),
    isResident,
    isFrozen,
    timeoutMs: timeouts.nodeMs,
    signal: context.signal,
  });
  const { client, shell, daemons } = node;
  const { lost } = daemons;
  const reportLoss = (): void => context.onLost(lost.reason);
  if (lost.aborted) reportLoss();
  lost.addEventListener('abort', reportLoss);
  const place = { client, namespace: TRIAL_NAMESPACE };
  const pods = new Pods({ ...place, timeoutMs: timeouts.podMs, watcher: watchContainers(node) });
  const manager =
    addons &&
    new (await import('../../addons/manager.js')).AddonManager(addons, {
      cluster: { ...place, nodeName: NODE_NAME },
      timeoutMs: timeouts.podMs,
      shell,
      lost,
      onWarning,
    });
  const driver: ClusterDriver = {
    access: {
      ...place,
      kubeconfig: node.kubeconfig,
      readUsage: async () => parseNodeUsage(await shell.call('show_daemon_usage')),
      runOnNode: (command) => shell.run(command),
      connectToSocket: (path, signal) => node.connectToSocket(path, signal),
      connectToDebugServer: (program, signal) => connectToDebugServer(node, program, signal),
      proveAddons: manager && ((cpus, signal) => manager.prove(cpus, signal)),
    },
    pods,
    components: componentsOf(binaries),
    nodeOf: () => ({ name: NODE_NAME, images }),
    restartKubelet({ name, node: config }, signal) {
      const restart = (): Promise<void> =>
        node.restartKubelet(kubeletProgram(kubelets[name]!), config.kubelet, name);
      return manager ? manager.aroundRestart(config, signal, restart) : restart();
    },
    takeLogs: () => daemons.takeLogs(),
    async close() {
      await manager?.close();
      lost.removeEventListener('abort', reportLoss);
      pods.close();
      await node.close();
    },
  };
  try {
    const signal = AbortSignal.any([context.signal, lost]);
    await client.text('/api/v1/namespaces', {
      method: 'POST',
      body: { metadata: { name: TRIAL_NAMESPACE } },
    });
    await pods.open();
    driver.afterPods = await mountDisk(shell, experiment);
    await manager?.validate(signal);
    await admitExperiment(driver, experiment, signal);
    return { ...driver, freezerFile: shell.freezerFile };
  } catch (error) {
    await driver.close();
    throw error;
  }
}

export function archivesOf({ images, addons }: Pick<NodeParts, 'images' | 'addons'>): LocalFile[] {
  const archives = [...Object.values(images), ...Object.values(addons?.images ?? {})].flatMap(
    ({ archive }) => archive ?? [],
  );
  return [...new Map(archives.map((archive) => [archive.digest, archive])).values()];
}

// The name is also the process's, which is how another run sees that a kubelet is here.
function kubeletProgram({ digest }: Binary): string {
  return `kubelet-${digest.slice(-7)}`;
}
