import semver from 'semver';
import { NodebenchError } from '../../base/errors.js';
import { resolveKubernetesBinary } from '../../cluster/binaries/resolve.js';
import { inspectMachine } from '../../host/inspect.js';
import type { ProviderOptions } from '../../experiment/target.js';
import type { KindTarget } from '../../job/targets/kind.js';
import { KIND_NAMESPACE } from '../../testbed/kind/cluster.js';
import { chooseCompiler } from '../compiler.js';
import { binaryOptions } from '../../testbed/embedded/node-programs.js';
import type { Provider, AcquiredMachine } from '../provider.js';
import type { Reporter } from '../../base/reporter.js';
import { withHarnessConfined } from '../this-machine.js';
import { createCluster, refuseOtherNodes } from './cluster.js';
import { containerHost, findEngine } from './engine.js';

const DEFAULT_BUILD_IMAGE = 'docker.io/library/gcc:14';
// kubeadm's API server, controller manager, scheduler and etcd, and kind's network plugin.
const SYSTEM_POD_MILLICORES = 250 + 200 + 100 + 100 + 100;

export const kindProvider: Provider = {
  name: 'kind',
  capabilities: {
    kubernetes: true,
    configuresKubelet: true,
    systemPodMillicores: SYSTEM_POD_MILLICORES,
    namespace: KIND_NAMESPACE,
  },
  inspect: async (_, { signal }) => (await findEngine(signal)).machine,
  acquire,
};

/** Why kind cannot be used here, in a sentence. */
export async function obstacleToKind(): Promise<string | undefined> {
  try {
    await findEngine();
    return undefined;
  } catch (error) {
    if (error instanceof NodebenchError) return error.message;
    throw error;
  }
}

async function acquire(options: ProviderOptions, reporter: Reporter): Promise<AcquiredMachine> {
  // Under `auto` the target has none of these keys.
  const { image, buildImage = DEFAULT_BUILD_IMAGE } = options.target as KindTarget;
  const engine = await findEngine(reporter.signal);
  await refuseOtherNodes(engine);
  const { architecture } = engine.machine;
  const builder = containerHost(engine, `the image ${buildImage}`, [
    'run',
    '--rm',
    '-i',
    '--network=none',
    buildImage,
  ]);
  reporter.onProgress('Finding a C compiler for the node');
  const { compiler } = await chooseCompiler(builder, architecture, options.compiler);
  const nodeImage = image ?? (await defaultNodeImage(options, architecture, reporter));
  const cluster = await createCluster(engine, nodeImage, options.timeouts.nodeMs, reporter);
  try {
    return {
      machine: await inspectMachine(cluster.node),
      async open(experiment, context) {
        const { openKindTestbed } = await import('../../testbed/kind/testbed.js');
        const opened = await openKindTestbed(cluster, experiment, { architecture, compiler, ...context });
        return engine.isOnThisMachine ? withHarnessConfined(opened, experiment) : opened;
      },
      release: () => cluster.delete(),
    };
  } catch (error) {
    await cluster.delete();
    throw error;
  }
}

/** The image decides the API server. */
async function defaultNodeImage(
  options: ProviderOptions,
  architecture: string,
  reporter: Reporter,
): Promise<string> {
  const { apiServer } = options;
  const finding = binaryOptions(architecture, { ...options, ...reporter });
  return `kindest/node:v${semver.valid(apiServer) ?? (await resolveKubernetesBinary('kubelet', apiServer, finding)).version}`;
}
