import { parseDurationMs } from '../../base/duration.js';
import { NodebenchError } from '../../base/errors.js';
import type { Job } from '../../job/load.js';
import type { KubeClient } from '../../kube/client.js';
import { buildProgram, PROBE, type Compiler } from '../../workload/compile.js';
import type { Runnable } from '../../workload/prepare.js';
import { compilerHere } from '../compiler.js';
import { readComponents } from '../../pods/components.js';
import { readKubeletConfig } from '../../pods/configz.js';
import { Pods } from '../../pods/pods.js';
import type { Reporter, AcquiredMachine } from '../provider.js';
import { prepareAll } from '../runnables.js';
import type { Testbed, TestbedSetup } from '../../testbed/testbed.js';
import { targetOf } from './connection.js';
import { ProgramUploader } from '../../testbed/kubeconfig/program-uploader.js';
import { readNodes, type FoundNode } from './read-nodes.js';
import { TOPOLOGY, readTopology } from '../../testbed/kubeconfig/topology.js';
import { openWorkspace } from './workspace.js';

const DEFAULT_BASE_IMAGE = 'registry.k8s.io/pause:3.10';

interface Cluster {
  client: KubeClient;
  namespace: string;
  pods: Pods;
  uploader: ProgramUploader;
  /** By variant. */
  nodes: readonly FoundNode[];
}

/** Takes a namespace and looks at each node from inside. Releasing it closes the client. */
export async function acquireNodes(
  client: KubeClient,
  job: Job,
  reporter: Reporter,
): Promise<AcquiredMachine> {
  const { signal } = reporter;
  const nodes = await readNodes(client, job, signal);
  const { architecture } = nodes[0]!.machine;
  const compiler = await compilerFor(architecture, job);
  const [probe, survey] = await Promise.all([
    buildProgram(PROBE, compiler),
    buildProgram(TOPOLOGY, compiler),
  ]);

  const workspace = await openWorkspace(client, job);
  const { namespace } = workspace;
  const pods = new Pods({ client, namespace, timeoutMs: parseDurationMs(job.spec.timeouts.pod)! });
  const release = (): Promise<void> => {
    pods.close();
    return workspace.close().finally(() => client.close());
  };
  try {
    await pods.open(probe.path);
    const uploader = new ProgramUploader(client, namespace, { architecture, compiler, ...reporter });
    const shipped = await uploader.ship({ command: [survey.path], env: {}, digest: survey.digest });
    for (const node of new Set(nodes)) {
      reporter.onProgress(`Looking at node ${node.name} from a pod in namespace ${namespace}`);
      Object.assign(node, await readTopology(pods, node.name, onNode(shipped, node, job), signal));
    }
    const cluster = { client, namespace, pods, uploader, nodes };
    return { machine: nodes[0]!.machine, nodes, open: (setup) => openTestbed(cluster, job, setup), release };
  } catch (error) {
    await release();
    throw error;
  }
}

async function openTestbed(
  cluster: Cluster,
  job: Job,
  { variants, workloads }: TestbedSetup,
): Promise<Testbed> {
  const { client, namespace, pods, uploader, nodes } = cluster;
  const runnables = await prepareAll(workloads, (workload) => uploader.prepare(workload));
  let node = nodes[0]!;
  return {
    components: await readComponents(client, node.object),
    kubelets: Object.fromEntries(
      variants.map(({ name }, index) => [name, { version: nodes[index]!.kubeletVersion }]),
    ),
    lost: new AbortController().signal,
    cluster: { client, namespace, nodeName: () => node.name },
    workloadDigest: (workload) => runnables.get(workload)?.digest,
    switchTo(variant, signal) {
      node = nodes[variants.findIndex(({ name }) => name === variant.name)]!;
      return readKubeletConfig(client, node.name, signal);
    },
    validate(request, signal) {
      const runnable = runnables.get(request.workload);
      return pods.validate(
        node.name,
        request,
        runnable ? onNode(runnable, node, job) : baseImageOn(node, job),
        signal,
      );
    },
    launch: (request, signal) =>
      pods.launch(node.name, request, onNode(runnables.get(request.workload)!, node, job), signal),
    startIdlePod: (signal) => pods.startIdle(node.name, baseImageOn(node, job), signal),
    removePods: (signal) => pods.removeAll(signal),
    close: () => Promise.resolve(),
  };
}

function onNode(runnable: Runnable, node: FoundNode, job: Job): Runnable {
  return { ...runnable, image: runnable.image ?? { reference: baseImageOn(node, job) } };
}

// Every node holds a pause image for its sandboxes, so using that one needs no registry.
function baseImageOn({ object }: FoundNode, job: Job): string {
  const held = object.status?.images?.flatMap(({ names }) => names ?? []);
  return targetOf(job).baseImage ?? held?.find((name) => /\/pause:[^/]+$/.test(name)) ?? DEFAULT_BASE_IMAGE;
}

async function compilerFor(architecture: string, { spec }: Job): Promise<Compiler> {
  const choice = await compilerHere(architecture, spec.compiler);
  if (choice) return choice.compiler;
  throw new NodebenchError(
    'run',
    `This machine has no C compiler for the nodes, which are linux/${architecture}.`,
    {
      hint: 'Install gcc, or name a cross-compiler with `compiler` in the job.',
    },
  );
}
