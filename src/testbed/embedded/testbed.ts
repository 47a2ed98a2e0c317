import { formatCpuList } from '../../base/cpuset.js';
import { parseDurationMs } from '../../base/duration.js';
import { mapValues } from '../../base/record.js';
import { pollUntil } from '../../base/waiting.js';
import { resolveKubernetesBinary, type Binary } from '../../cluster/binaries/resolve.js';
import { EmbeddedNode } from '../../cluster/embedded-node.js';
import { NODE_NAME, TRIAL_NAMESPACE } from '../../cluster/layout.js';
import { removeDeadNodes } from '../../cluster/leftovers.js';
import { ownNodeFiles, pauseImage } from '../../cluster/node-files.js';
import { parseNodeUsage } from '../../cluster/cgroup-figures.js';
import { scrapesContainerd } from '../../collect/sources.js';
import type { Host } from '../../host/host.js';
import type { Job } from '../../job/load.js';
import type { Component } from '../../result/format.js';
import type { Compiler } from '../../workload/compile.js';
import { prepareImage } from '../../workload/prepare.js';
import { readKubeletConfig } from '../../pods/configz.js';
import { Pods } from '../../pods/pods.js';
import type { Reporter } from '../../provider/provider.js';
import { prepareAll } from '../../provider/runnables.js';
import type { Testbed, TestbedSetup } from '../testbed.js';
import { watchContainers } from './container-watcher.js';
import { binaryOptions, resolveNodePrograms } from './node-programs.js';

export interface EmbeddedTarget {
  host: Host;
  architecture: string;
  compiler: Compiler;
}

/** Fetches and builds everything first, then starts the embedded cluster on the host. */
export async function openEmbeddedTestbed(
  { host, architecture, compiler }: EmbeddedTarget,
  job: Job,
  setup: TestbedSetup,
  reporter: Reporter,
): Promise<Testbed> {
  const runnables = await prepareAll(setup.workloads, (workload) =>
    prepareImage(workload, { architecture, compiler, ...reporter }),
  );
  const { shared, kubelets } = await resolveNodePrograms(job, setup.variants, architecture, reporter);
  const addonCode = setup.variants.some(({ addonSet }) => addonSet)
    ? await import('../../addons/testbed.js')
    : undefined;
  const addons = await addonCode?.prepareAddons(setup.variants, kubelets, { architecture, ...reporter });
  const { version } = shared.find(({ name }) => name === 'kube-apiserver')!;
  for (const name of addons?.controllers ?? [])
    shared.push(await resolveKubernetesBinary(name, version, binaryOptions(job, architecture, reporter)));
  const [ownFiles, sandbox] = await Promise.all([ownNodeFiles(compiler), pauseImage(architecture, compiler)]);
  const images = [
    sandbox,
    ...[...runnables.values()].map(({ image }) => image),
    ...Object.values(addons?.images ?? {}),
  ];
  const archives = images.flatMap((image) => image?.archive ?? []);

  await removeDeadNodes(host, reporter);
  reporter.onProgress(`Starting the node on ${host.name}`);
  const timeoutMs = parseDurationMs(job.spec.timeouts.node)!;
  const node = await EmbeddedNode.start(host, {
    programs: Object.fromEntries([
      ...Object.entries(ownFiles),
      ...shared.map((binary) => [binary.name, binary] as const),
      ...Object.values(kubelets).map((binary) => [kubeletProgram(binary), binary] as const),
    ]),
    imageArchives: [...new Map(archives.map((archive) => [archive.digest, archive])).values()],
    imageAliases: mapValues(addons?.images ?? {}, ({ reference }) => reference),
    controllers: addons?.controllers ?? [],
    sandboxImage: sandbox.reference,
    runtimeMetrics: scrapesContainerd(job),
    reservedCpus: formatCpuList(setup.reservedCpus),
    timeoutMs,
    signal: reporter.signal,
  });
  const { client, shell } = node;
  const podTimeoutMs = parseDurationMs(job.spec.timeouts.pod)!;
  const pods = new Pods({
    client,
    namespace: TRIAL_NAMESPACE,
    timeoutMs: podTimeoutMs,
    watcher: watchContainers(node),
  });
  const close = (): Promise<void> => {
    pods.close();
    return node.close();
  };
  const testbed: Testbed = {
    components: Object.fromEntries(shared.map((binary) => [binary.name, asComponent(binary)])),
    kubelets: mapValues(kubelets, asComponent),
    lost: node.daemons.lost,
    kubeconfig: node.kubeconfig,
    cluster: {
      client,
      namespace: TRIAL_NAMESPACE,
      nodeName: () => NODE_NAME,
      runOnNode: (command) => shell.run(command),
      connectToSocket: (path, signal) => node.connectToSocket(path, signal),
    },
    workloadDigest: (workload) => runnables.get(workload)?.digest,
    async switchTo({ name, kubelet }, signal) {
      await node.restartKubelet(kubeletProgram(kubelets[name]!), kubelet);
      const deadline = { what: "the kubelet's /configz", timeoutMs, intervalMs: 50, signal };
      return pollUntil(deadline, () => readKubeletConfig(client, NODE_NAME, signal).catch(() => undefined));
    },
    validate: (request, signal) =>
      pods.validate(NODE_NAME, request, runnables.get(request.workload) ?? sandbox.reference, signal),
    launch: (request, signal) => pods.launch(NODE_NAME, request, runnables.get(request.workload)!, signal),
    startIdlePod: (signal) => pods.startIdle(NODE_NAME, sandbox.reference, signal),
    removePods: (signal) => pods.removeAll(signal),
    settle: (signal) => pods.settle(signal),
    readUsage: async () => parseNodeUsage(await shell.call('show_daemon_usage')),
    takeLogs: () => node.daemons.takeLogs(),
    close,
  };
  try {
    await client.text('/api/v1/namespaces', {
      method: 'POST',
      body: { metadata: { name: TRIAL_NAMESPACE } },
    });
    await pods.open();
    return (
      (addons && (await addonCode?.withAddons(testbed, addons, { shell, podTimeoutMs, reporter }))) ?? testbed
    );
  } catch (error) {
    await close();
    throw error;
  }
}

// The name is also the process's, which is how another run sees that a kubelet is here.
function kubeletProgram({ digest }: Binary): string {
  return `kubelet-${digest.slice(-7)}`;
}

function asComponent({ version, digest }: Binary): Component {
  return { version, digest };
}
