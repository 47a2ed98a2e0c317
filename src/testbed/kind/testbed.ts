import { formatCpuList } from '../../base/cpuset.js';
import { mapValues } from '../../base/record.js';
import type { BinaryOptions } from '../../cluster/binaries/resolve.js';
import type { Experiment } from '../../experiment/experiment.js';
import { isRelease, withoutV } from '../../experiment/versions.js';
import { KubeClient } from '../../kube/client.js';
import { readComponents } from '../../pods/components.js';
import { Pods } from '../../pods/pods.js';
import type { Component } from '../../result/format.js';
import type { BuildContext } from '../../workload/prepare.js';
import { admitExperiment, ClusterTestbed, type ClusterDriver } from '../cluster-testbed.js';
import { asComponent, binaryOptions, resolveKubelet, warnOfSkew } from '../embedded/node-programs.js';
import { prepareLoadedImages } from '../loaded-images.js';
import type { OpenedTestbed, TestbedContext } from '../testbed.js';
import { KIND_NAMESPACE, type KindCluster } from './cluster.js';
import { IMAGE_KUBELET } from './node-scripts.js';
import { KindNode } from './node.js';

export async function openKindTestbed(
  cluster: KindCluster,
  experiment: Experiment,
  context: BuildContext & TestbedContext,
): Promise<OpenedTestbed> {
  const { architecture, timeouts, signal } = context;
  const images = await prepareLoadedImages(experiment, context);
  context.onProgress('Loading images into the node');
  for (const path of new Set(Object.values(images).map(({ archive }) => archive!.path)))
    await cluster.loadImage(path);

  const client = new KubeClient({ text: cluster.kubeconfig }, timeouts.nodeMs);
  const pods = new Pods({ client, namespace: KIND_NAMESPACE, timeoutMs: timeouts.podMs });
  const close = (): Promise<void> => {
    pods.close();
    client.close();
    return Promise.resolve();
  };
  try {
    const reservedCpus = formatCpuList(experiment.reservedCpus);
    const node = await KindNode.prepare(
      { shell: cluster.node, client, reservedCpus, timeoutMs: timeouts.nodeMs },
      signal,
    );
    const imageVersion = withoutV(node.object.status?.nodeInfo?.kubeletVersion);
    const installed = await installKubelets(
      cluster,
      imageVersion,
      experiment,
      binaryOptions(architecture, context),
    );
    const kubelets = mapValues(installed, ({ component }) => component);
    warnOfSkew(kubelets, imageVersion, context);
    const components = await readComponents(client, node.object);
    const driver: ClusterDriver = {
      access: {
        client,
        namespace: KIND_NAMESPACE,
        kubeconfig: cluster.kubeconfig,
        readUsage: () => node.readUsage(),
        runOnNode: (command) => cluster.node.run(command),
      },
      pods,
      components,
      nodeOf: () => ({ name: node.name, images }),
      async restartKubelet(variant, restarting) {
        await node.restartKubelet(installed[variant.name]!.path, variant.node.kubelet, restarting);
      },
      requireKubelet: () => node.requireKubelet(),
      takeLogs: () => node.takeLogs(),
      close,
    };
    await pods.open();
    await admitExperiment(driver, experiment, signal);
    return { testbed: new ClusterTestbed(driver, context), inventory: { components, kubelets, images } };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Uses the image's kubelet for variants of its version, and copies in any other. By variant name. */
async function installKubelets(
  cluster: KindCluster,
  imageVersion: string,
  { variants }: Experiment,
  options: BinaryOptions,
): Promise<Record<string, { path: string; component: Component }>> {
  const installed: Record<string, { path: string; component: Component }> = {};
  for (const { name, node } of variants) {
    if (!node.kubelet.binary && isRelease(imageVersion, node.kubelet.version)) {
      installed[name] = { path: IMAGE_KUBELET, component: { version: imageVersion } };
      continue;
    }
    const binary = await resolveKubelet(node.kubelet, options);
    const path = `/usr/bin/kubelet.${binary.digest.slice(-12)}`;
    if (!Object.values(installed).some((kubelet) => kubelet.path === path))
      await cluster.copyIn(binary.path, path);
    installed[name] = { path, component: asComponent(binary) };
  }
  return installed;
}
