import { parseDurationMs } from '../../base/duration.js';
import { NodebenchError } from '../../base/errors.js';
import { inspectMachine } from '../../host/inspect.js';
import type { Job } from '../../job/load.js';
import type { KindTarget } from '../../job/targets/kind.js';
import { chooseCompiler } from '../compiler.js';
import { binaryOptions } from '../../testbed/embedded/node-programs.js';
import type { Provider, Reporter, AcquiredMachine } from '../provider.js';
import { withHarnessConfined } from '../this-machine.js';
import { createCluster, refuseOtherNodes } from './cluster.js';
import { containerHost, findEngine } from './engine.js';
import { defaultNodeImage } from '../../testbed/kind/kubelets.js';

const DEFAULT_BUILD_IMAGE = 'docker.io/library/gcc:14';
// kubeadm's API server, controller manager, scheduler and etcd, and kind's network plugin.
const SYSTEM_POD_MILLICORES = 250 + 200 + 100 + 100 + 100;

export const kindProvider: Provider = {
  name: 'kind',
  capabilities: { kubernetes: true, configuresKubelet: true, systemPodMillicores: SYSTEM_POD_MILLICORES },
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

async function acquire(job: Job, reporter: Reporter): Promise<AcquiredMachine> {
  const { spec } = job;
  // Under `auto` the target has none of these keys.
  const { image, buildImage = DEFAULT_BUILD_IMAGE } = spec.target as KindTarget;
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
  const { compiler } = await chooseCompiler(builder, architecture, spec.compiler);
  const nodeImage = image ?? (await defaultNodeImage(spec, binaryOptions(job, architecture, reporter)));
  const cluster = await createCluster(engine, nodeImage, parseDurationMs(spec.timeouts.node)!, reporter);
  try {
    return {
      machine: await inspectMachine(cluster.node),
      async open(setup) {
        const { openKindTestbed } = await import('../../testbed/kind/testbed.js');
        const testbed = await openKindTestbed(cluster, job, setup, { architecture, compiler, ...reporter });
        return engine.isOnThisMachine ? withHarnessConfined(testbed, setup.reservedCpus) : testbed;
      },
      release: () => cluster.delete(),
    };
  } catch (error) {
    await cluster.delete();
    throw error;
  }
}
