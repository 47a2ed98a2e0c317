import { NodebenchError } from '../../base/errors.js';
import type { Reporter } from '../../base/reporter.js';
import type { ProviderOptions } from '../../experiment/target.js';
import type { KubeconfigTarget } from '../../job/targets/kubeconfig.js';
import type { KubeClient } from '../../kube/client.js';
import { Pods } from '../../pods/pods.js';
import { ProgramUploader } from '../../testbed/kubeconfig/program-uploader.js';
import { openExistingTestbed, podNodeOf } from '../../testbed/kubeconfig/testbed.js';
import { readTopology, TOPOLOGY } from '../../testbed/kubeconfig/topology.js';
import { buildProgram, PROBE, type Compiler } from '../../workload/compile.js';
import { compilerHere } from '../compiler.js';
import type { AcquiredMachine } from '../provider.js';
import { readNodes } from './read-nodes.js';
import { openWorkspace } from './workspace.js';

/** Takes a namespace and looks at each node from inside. Releasing it closes the client. */
export async function acquireNodes(
  client: KubeClient,
  options: ProviderOptions<KubeconfigTarget>,
  reporter: Reporter,
): Promise<AcquiredMachine> {
  const { signal } = reporter;
  const nodes = await readNodes(client, options, signal);
  const { architecture } = nodes[0]!.machine;
  const compiler = await compilerFor(architecture, options);
  const probe = await buildProgram(PROBE, compiler);

  const workspace = await openWorkspace(client, options);
  const { namespace } = workspace;
  const pods = new Pods({ client, namespace, timeoutMs: options.timeouts.podMs });
  const release = (): Promise<void> => {
    pods.close();
    return workspace.close().finally(() => client.close());
  };
  try {
    await pods.open(probe.path);
    const uploader = new ProgramUploader(client, namespace, { architecture, compiler, ...reporter });
    const { baseImage } = options.target;
    const topology = await uploader.prepare(TOPOLOGY, true);
    for (const node of new Set(nodes)) {
      reporter.onProgress(`Looking at node ${node.name} from a pod in namespace ${namespace}`);
      Object.assign(node, await readTopology(pods, podNodeOf(node.object, { topology }, baseImage), signal));
    }
    const cluster = {
      client,
      namespace,
      pods,
      uploader,
      baseImage,
      nodes: nodes.map(({ object }) => object),
    };
    return {
      machine: nodes[0]!.machine,
      nodes,
      open: (experiment, context) => openExistingTestbed(cluster, experiment, context),
      release,
    };
  } catch (error) {
    await release();
    throw error;
  }
}

async function compilerFor(architecture: string, options: ProviderOptions): Promise<Compiler> {
  const choice = await compilerHere(architecture, options.compiler);
  if (choice) return choice.compiler;
  throw new NodebenchError(
    'run',
    `This machine has no C compiler for the nodes, which are linux/${architecture}.`,
    {
      hint: 'Install gcc, or name a cross-compiler with `compiler` in the job.',
    },
  );
}
