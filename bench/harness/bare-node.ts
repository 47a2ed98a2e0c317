import { mapValues } from '../../src/base/record.js';
import { pollUntil } from '../../src/base/waiting.js';
import { CONTAINERD, runtimeFiles } from '../../src/cluster/containerd.js';
import { createCredentials, kubeconfigFor } from '../../src/cluster/credentials.js';
import * as daemons from '../../src/cluster/daemons.js';
import { KUBELET_CONFIG_FILE, kubeletConfiguration, kubeletDaemon } from '../../src/cluster/kubelet.js';
import { API_PORT, NODE_NAME, NODE_ROOT, nodeFile } from '../../src/cluster/layout.js';
import { ownNodeFiles, pauseImage } from '../../src/cluster/node-files.js';
import { NodeShell } from '../../src/cluster/node-shell.js';
import { providerOptionsOf } from '../../src/experiment/target.js';
import { localHost } from '../../src/host/local.js';
import { loadJob } from '../../src/job/load.js';
import { KubeClient } from '../../src/kube/client.js';
import { resolveNodePrograms } from '../../src/testbed/embedded/node-programs.js';
import { barePod } from '../../src/pods/pod-spec.js';
import { reporterFor } from '../../src/run/events.js';
import { planJob } from '../../src/run/planning.js';
import { localCompiler } from '../../src/workload/compile.js';
import { firstContainerStartMs, writeJob } from './job.js';

const PODS = '/api/v1/namespaces/default/pods';

function until<T>(attempt: () => Promise<T>): Promise<T> {
  return pollUntil({ what: 'the bare node', timeoutMs: 120_000, intervalMs: 50 }, () =>
    attempt().catch(() => undefined),
  );
}

/**
 * Seconds to a first pod with the same daemons and flags, from nothing and after a kubelet restart. All that
 * nodebench adds is left out or done before the clock starts: loading, planning, state resets, proofs, the probe.
 */
export async function measureBareNode(): Promise<{ start: number; restart: number }> {
  const { files, sandbox, experiment } = await prepare();
  const credentials = await createCredentials();
  const startedAtMs = Date.now();
  const shell = await NodeShell.open(localHost, { files, timeoutMs: 120_000 });
  const client = new KubeClient({ text: kubeconfigFor(credentials, await shell.apiPort()) }, 120_000);
  const start = ({ name, cgroup, command }: daemons.Daemon) =>
    shell.call('start_daemon', name, cgroup, ...command);
  const firstPod = async (name: string): Promise<number> => {
    await shell.call('take_log', 'containerd');
    await start(kubeletDaemon('kubelet', [], {}));
    await until(() =>
      client.text(PODS, {
        method: 'POST',
        body: barePod(name, NODE_NAME, {
          containers: [{ name: 'main', image: sandbox, imagePullPolicy: 'Never' }],
        }),
      }),
    );
    return (await until(async () =>
      firstContainerStartMs(await shell.call('cat', `${NODE_ROOT}/logs/containerd`)),
    ))!;
  };
  try {
    await shell.call('mkdir', `${NODE_ROOT}/cni`);
    const texts = {
      ...daemons.credentialFiles(credentials),
      ...runtimeFiles({ sandboxImage: sandbox }),
      [daemons.KUBECONFIG_FILE]: kubeconfigFor(credentials, API_PORT),
      [KUBELET_CONFIG_FILE]: JSON.stringify(
        kubeletConfiguration(experiment.variants[0]!.node.kubelet.config),
      ),
    };
    for (const [path, text] of Object.entries(texts)) await shell.call('write_file', path, text);
    for (const daemon of [daemons.ETCD, CONTAINERD]) await start(daemon);
    await until(() => shell.call('is_listening', `${daemons.ETCD_PORT}`));
    await start(daemons.apiServerDaemon(false));
    await until(() => shell.call('ctr', '--namespace=k8s.io', 'images', 'import', nodeFile('pause.tar')));
    await until(() => client.text('/readyz'));
    await shell.call('confine_daemons', experiment.reservedCpus.join());
    const firstAtMs = await firstPod('first');

    await client.remove(`${PODS}/first`);
    await until(async () => (await client.json<{ items: unknown[] }>(PODS)).items.length === 0);
    const restartedAtMs = Date.now();
    const ended = new Promise((resolve) => shell.once('daemonEnded', resolve));
    await Promise.all([shell.call('kill_daemon', 'kubelet'), ended]);
    return {
      start: (firstAtMs - startedAtMs) / 1000,
      restart: ((await firstPod('second')) - restartedAtMs) / 1000,
    };
  } finally {
    client.close();
    await shell.close();
  }
}

async function prepare() {
  const job = await loadJob(writeJob().path);
  const {
    experiment,
    machine: { architecture },
  } = await planJob(job);
  const { shared, tools, kubelets } = await resolveNodePrograms(experiment, architecture, {
    ...providerOptionsOf(job),
    ...reporterFor({}),
  });
  const compiler = await localCompiler();
  const pause = await pauseImage(architecture, compiler);
  const programs = {
    ...(await ownNodeFiles(compiler)),
    ...Object.fromEntries([...shared, ...tools.static!].map((binary) => [binary.name, binary])),
    kubelet: kubelets.static!,
    'pause.tar': pause.archive,
  };
  return { files: mapValues(programs, ({ path }) => path), sandbox: pause.reference, experiment };
}
