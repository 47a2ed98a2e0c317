import { isDeepStrictEqual } from 'node:util';
import { resolveKubernetesBinary } from '../../cluster/binaries/resolve.js';
import { removeDeadNodes } from '../../cluster/leftovers.js';
import { ownNodeFiles } from '../../cluster/node-files.js';
import type { Experiment, Variant } from '../../experiment/experiment.js';
import type { Host } from '../../host/host.js';
import type { Compiler } from '../../workload/compile.js';
import { ClusterTestbed } from '../cluster-testbed.js';
import { prepareLoadedImages } from '../loaded-images.js';
import type { OpenedTestbed, Testbed, TestbedContext } from '../testbed.js';
import { bootNode, type NodeParts } from './driver.js';
import { binaryOptions, describePrograms, resolveNodePrograms } from './node-programs.js';

export interface EmbeddedTarget {
  host: Host;
  architecture: string;
  compiler: Compiler;
}

/** Fetches and builds everything first, then starts the embedded cluster on the host. */
export async function openEmbeddedTestbed(
  target: EmbeddedTarget,
  experiment: Experiment,
  context: TestbedContext,
): Promise<OpenedTestbed> {
  const parts = await prepareParts(target, experiment, context);
  await removeDeadNodes(target.host, context);
  context.onProgress(`Starting the node on ${target.host.name}`);
  const boot = async (variant: Variant): Promise<{ variant: Variant; testbed: Testbed }> => ({
    variant,
    testbed: new ClusterTestbed(await bootNode(parts, experiment, variant, context), context),
  });
  let current: Awaited<ReturnType<typeof boot>> | undefined = await boot(experiment.variants[0]!);
  const close = async (): Promise<void> => {
    const closing = current;
    current = undefined;
    await closing?.testbed.close();
  };
  return {
    testbed: {
      async activate(variant, activation) {
        // One runtime cannot take over another's state.
        if (!isDeepStrictEqual(current?.variant.node.runtime, variant.node.runtime)) await close();
        current ??= await boot(variant);
        return current.testbed.activate(variant, activation);
      },
      close,
    },
    inventory: {
      ...describePrograms(parts),
      addons: parts.addons?.versions,
      images: parts.images,
    },
  };
}

async function prepareParts(
  { host, architecture, compiler }: EmbeddedTarget,
  experiment: Experiment,
  context: TestbedContext,
): Promise<NodeParts> {
  const images = await prepareLoadedImages(experiment, { architecture, compiler, ...context });
  const { shared, tools, kubelets } = await resolveNodePrograms(experiment, architecture, context);
  const addons = experiment.variants.some(({ node }) => node.addons)
    ? await (
        await import('../../addons/manager.js')
      ).prepareAddons(experiment.variants, kubelets, { architecture, ...context })
    : undefined;
  const { version } = shared.find(({ name }) => name === 'kube-apiserver')!;
  for (const name of addons?.controllers ?? [])
    shared.push(await resolveKubernetesBinary(name, version, binaryOptions(architecture, context)));
  return { host, images, shared, tools, kubelets, addons, ownFiles: await ownNodeFiles(compiler) };
}
