import type { V1Node } from '@kubernetes/client-node';
import { mapValues } from '../../base/record.js';
import { podsOf, type Experiment } from '../../experiment/experiment.js';
import { PAUSE_IMAGE } from '../../experiment/image-recipe.js';
import { containersOf } from '../../experiment/pod-resources.js';
import type { KubeClient } from '../../kube/client.js';
import { readComponents } from '../../pods/components.js';
import type { PodNode } from '../../pods/pod-spec.js';
import type { Pods } from '../../pods/pods.js';
import { prepareImages, type PodImages } from '../../workload/prepare.js';
import { admitExperiment, ClusterTestbed, type ClusterDriver } from '../cluster-testbed.js';
import type { OpenedTestbed, TestbedContext } from '../testbed.js';
import type { ProgramUploader } from './program-uploader.js';

const DEFAULT_BASE_IMAGE = 'registry.k8s.io/pause:3.10';

/** A namespace of someone's cluster, and the nodes that variants chose. */
export interface ExistingCluster {
  client: KubeClient;
  namespace: string;
  pods: Pods;
  uploader: ProgramUploader;
  nodes: readonly V1Node[];
  baseImage: string | undefined;
}

export async function openExistingTestbed(
  cluster: ExistingCluster,
  experiment: Experiment,
  context: TestbedContext,
): Promise<OpenedTestbed> {
  const { client, namespace, pods, uploader, nodes, baseImage } = cluster;
  const containers = experiment.variants
    .flatMap(({ name }) => podsOf(experiment, name))
    .flatMap(({ spec }) => containersOf(spec));
  const images = await prepareImages(experiment, (recipe, name) =>
    uploader.prepare(
      recipe,
      containers.some(({ image, command }) => image === name && !command),
    ),
  );
  const components = await readComponents(client, nodes[0]!);
  const driver: ClusterDriver = {
    access: { client, namespace },
    pods,
    components,
    nodeOf: ({ node }) =>
      podNodeOf(
        nodes.find(({ metadata }) => metadata?.name === node.name)!,
        images,
        baseImage,
      ),
    close: () => Promise.resolve(),
  };
  await admitExperiment(driver, experiment, context.signal);
  const kubelets = Object.fromEntries(
    experiment.variants.map(({ name, node }) => [name, { version: node.kubelet.version }]),
  );
  return { testbed: new ClusterTestbed(driver, context), inventory: { components, kubelets, images } };
}

/** An uploaded program runs in any image. Every node holds a pause image, so using that one needs no registry. */
export function podNodeOf(
  { metadata, status }: V1Node,
  images: PodImages,
  baseImage: string | undefined,
): PodNode {
  const held = status?.images?.flatMap(({ names }) => names ?? []);
  const reference = baseImage ?? held?.find((name) => /\/pause:[^/]+$/.test(name)) ?? DEFAULT_BASE_IMAGE;
  return {
    name: metadata?.name ?? '',
    images: {
      ...mapValues(images, (image) => (image.upload ? { ...image, reference } : image)),
      [PAUSE_IMAGE]: { reference, config: {}, digest: reference },
    },
  };
}
