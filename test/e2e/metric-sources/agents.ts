import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { pollUntil } from '../../../src/base/waiting.js';

export const WIDGET = 'nodebench.example/widget';
export const PLUGIN_SOURCE = readFileSync(new URL('device-plugin.mjs', import.meta.url), 'utf8');

/** A pod that runs one of this machine's programs, with this machine's libraries. */
function hostProgramPod(name, image, nodeName, command, { folders = [], hostNetwork = false }) {
  const paths = [
    ...new Set(['/usr', '/lib', '/lib64', dirname(command[0])].filter(existsSync).concat(folders)),
  ];
  const volumeMounts = paths.map((mountPath, index) => ({ name: `host-${index}`, mountPath }));
  return {
    metadata: { name, labels: { app: name } },
    spec: {
      nodeName,
      hostNetwork,
      automountServiceAccountToken: false,
      containers: [{ name: 'agent', image, command, volumeMounts, imagePullPolicy: 'Never' }],
      volumes: paths.map((path, index) => ({ name: `host-${index}`, hostPath: { path } })),
    },
  };
}

/** Starts the node exporter and the device plugin, and waits until the node offers the plugin's devices. */
export async function startAgents({ client, nodeName, runOnNode }, nodeExporter, folder) {
  const { stdout } = await runOnNode(['ctr', '--namespace=k8s.io', 'images', 'list', '--quiet']);
  const image = stdout.split('\n').find((name) => name.includes('pause'));
  const collectors = ['disable-defaults', 'cpu', 'stat', 'meminfo', 'pressure'].map(
    (name) => `--collector.${name}`,
  );
  const node = realpathSync(process.execPath);
  const pods = [
    hostProgramPod('node-exporter', image, nodeName, [nodeExporter, ...collectors], { hostNetwork: true }),
    hostProgramPod('widgets', image, nodeName, [node, `${folder}/device-plugin.mjs`, folder], {
      folders: [folder, '/var/lib/kubelet/device-plugins'],
    }),
  ];
  const path = '/api/v1/namespaces/kube-system/pods';
  for (const body of pods) await client.text(path, { method: 'POST', body });
  await pollUntil({ what: 'the agents', timeoutMs: 40_000, intervalMs: 200 }, async () => {
    const [{ items }, { status }] = await Promise.all([
      client.json(path),
      client.json(`/api/v1/nodes/${nodeName}`),
    ]);
    return items.every((pod) => pod.status.phase === 'Running') && status.allocatable[WIDGET] === '2';
  });
}
