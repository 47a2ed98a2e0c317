import { stat } from 'node:fs/promises';
import { sum } from 'simple-statistics';
import { resolveKubernetesBinary } from '../../cluster/binaries/resolve.js';
import { readCgroups } from '../../cluster/cgroup-script.js';
import { Freezer } from '../../cluster/freezer.js';
import { removeDeadNodes } from '../../cluster/leftovers.js';
import { ownNodeFiles } from '../../cluster/node-files.js';
import type { Experiment } from '../../experiment/experiment.js';
import type { Host } from '../../host/host.js';
import type { Compiler } from '../../workload/compile.js';
import { prepareLoadedImages } from '../loaded-images.js';
import type { OpenedTestbed, Testbed, TestbedContext } from '../testbed.js';
import { archivesOf, type NodeParts } from './driver.js';
import { binaryOptions, describePrograms, resolveNodePrograms } from './node-programs.js';
import { NodeSlot } from './node-slot.js';
import { ResidentNodes } from './resident-nodes.js';
import { obstacleToResidence } from './room.js';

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
  const inventory = { ...describePrograms(parts), addons: parts.addons?.versions, images: parts.images };
  if (experiment.residentNodes > 1 && (await hasRoom(parts, experiment, context)))
    return { testbed: await startResidentNodes(parts, experiment, context), inventory };
  context.onProgress(`Starting the node on ${target.host.name}`);
  const slot = new NodeSlot(parts, experiment, context);
  await slot.boot(experiment.variants[0]!);
  return { testbed: slot, inventory };
}

async function hasRoom(
  parts: NodeParts,
  experiment: Experiment,
  { onWarning }: TestbedContext,
): Promise<boolean> {
  const sizes = await Promise.all(archivesOf(parts).map(async ({ path }) => (await stat(path)).size));
  const obstacle = obstacleToResidence(await readCgroups(parts.host, 'show_room'), experiment, sum(sizes));
  if (obstacle) {
    const message = `The variants share one node, with restarts and no slices, since ${obstacle}.`;
    onWarning({ code: 'not-resident', message });
  }
  return !obstacle;
}

async function startResidentNodes(
  parts: NodeParts,
  experiment: Experiment,
  context: TestbedContext,
): Promise<Testbed> {
  const { host, ownFiles } = parts;
  const { residentNodes, reservedCpus } = experiment;
  context.onProgress(`Starting ${residentNodes} nodes on ${host.name}`);
  const program = await host.provide(ownFiles.freezer!, context.signal);
  const freezer = await Freezer.start(host, { program, reservedCpus, onLost: context.onLost });
  const slots = Array.from(
    { length: residentNodes },
    () => new NodeSlot(parts, experiment, context, { isResident: true }),
  );
  return ResidentNodes.start(experiment, freezer, slots);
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
