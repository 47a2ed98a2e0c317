import { formatCpuList } from '../../base/cpuset.js';
import { parseDurationMs } from '../../base/duration.js';
import { mapValues } from '../../base/record.js';
import { pauseImage } from '../../cluster/node-files.js';
import type { Job } from '../../job/load.js';
import { isWithinSkew } from '../../experiment/versions.js';
import { KubeClient } from '../../kube/client.js';
import { prepareImage, type BuildContext } from '../../workload/prepare.js';
import { binaryOptions } from '../embedded/node-programs.js';
import { readComponents } from '../../pods/components.js';
import { Pods } from '../../pods/pods.js';
import { withoutV } from '../../pods/versions.js';
import type { Reporter } from '../../provider/provider.js';
import { prepareAll } from '../../provider/runnables.js';
import type { Testbed, TestbedSetup } from '../testbed.js';
import type { KindCluster } from '../../provider/kind/cluster.js';
import { installKubelets } from './kubelets.js';
import { KindNode } from './node.js';

// It has its service account already, which a new namespace would have to wait for.
const NAMESPACE = 'default';

export async function openKindTestbed(
  cluster: KindCluster,
  job: Job,
  setup: TestbedSetup,
  context: BuildContext & Reporter,
): Promise<Testbed> {
  const { architecture, compiler, signal } = context;
  const runnables = await prepareAll(setup.workloads, (workload) => prepareImage(workload, context));
  const idle = await pauseImage(architecture, compiler);
  context.onProgress('Loading images into the node');
  const archives = [idle.archive, ...[...runnables.values()].flatMap(({ image }) => image?.archive ?? [])];
  for (const path of new Set(archives.map((archive) => archive.path))) await cluster.loadImage(path);

  const timeoutMs = parseDurationMs(job.spec.timeouts.node)!;
  const client = new KubeClient({ text: cluster.kubeconfig }, timeoutMs);
  const pods = new Pods({ client, namespace: NAMESPACE, timeoutMs: parseDurationMs(job.spec.timeouts.pod)! });
  const close = (): Promise<void> => {
    pods.close();
    client.close();
    return Promise.resolve();
  };
  try {
    const reservedCpus = formatCpuList(setup.reservedCpus);
    const node = await KindNode.prepare({ shell: cluster.node, client, reservedCpus, timeoutMs }, signal);
    const imageVersion = withoutV(node.object.status?.nodeInfo?.kubeletVersion);
    const kubelets = await installKubelets(
      cluster,
      imageVersion,
      setup.variants,
      binaryOptions(job, architecture, context),
    );
    for (const [name, { component }] of Object.entries(kubelets)) {
      if (isWithinSkew(component.version, imageVersion)) continue;
      const message = `Variant ${name} runs kubelet ${component.version}, outside the supported skew of the node image's ${imageVersion}.`;
      context.onWarning({ code: 'version-skew', message });
    }
    await pods.open();
    // Nothing watches the kubelet between trials, so it is asked after when a pod fails to start.
    const blameKubelet = (error: unknown): Promise<never> =>
      node.requireKubelet().then(() => Promise.reject(error));
    return {
      components: await readComponents(client, node.object),
      kubelets: mapValues(kubelets, ({ component }) => component),
      lost: new AbortController().signal,
      kubeconfig: cluster.kubeconfig,
      cluster: {
        client,
        namespace: NAMESPACE,
        nodeName: () => node.name,
        runOnNode: (command) => cluster.node.run(command),
      },
      workloadDigest: (workload) => runnables.get(workload)?.digest,
      switchTo: ({ name, kubelet }, switching) =>
        node.restartKubelet(kubelets[name]!.path, kubelet, switching),
      validate: (request, asking) =>
        pods.validate(node.name, request, runnables.get(request.workload) ?? idle.reference, asking),
      launch: (request, starting) =>
        pods.launch(node.name, request, runnables.get(request.workload)!, starting).catch(blameKubelet),
      startIdlePod: (starting) => pods.startIdle(node.name, idle.reference, starting).catch(blameKubelet),
      removePods: (removing) => pods.removeAll(removing),
      readUsage: () => node.readUsage(),
      takeLogs: () => node.takeLogs(),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
