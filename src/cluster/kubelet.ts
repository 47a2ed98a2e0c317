import { isRecord } from '../base/record.js';
import type { KubeletSettings } from '../job/kubelet-settings.js';
import { certificate, command, key, KUBECONFIG_FILE, type Daemon } from './daemons.js';
import { CONTAINERD_SOCKET, NODE_ADDRESS, NODE_NAME, NODE_ROOT } from './layout.js';

export const KUBELET_CONFIG_FILE = `${NODE_ROOT}/kubelet.json`;

export function kubeletDaemon(
  program: string,
  args: readonly string[],
  env: Readonly<Record<string, string>>,
): Daemon {
  const flags = {
    config: KUBELET_CONFIG_FILE,
    kubeconfig: KUBECONFIG_FILE,
    'node-ip': NODE_ADDRESS,
    'hostname-override': NODE_NAME,
  };
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return {
    name: 'kubelet',
    cgroup: 'kubelet',
    command: ['env', ...variables, ...command(program, flags), ...args],
  };
}

/** What the embedded node needs, beneath what the job asks for. */
export function kubeletConfiguration(settings: KubeletSettings): KubeletSettings {
  return {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    tlsCertFile: certificate('server'),
    tlsPrivateKeyFile: key('server'),
    healthzPort: 0,
    containerRuntimeEndpoint: `unix://${CONTAINERD_SOCKET}`,
    cgroupDriver: 'cgroupfs',
    volumePluginDir: `${NODE_ROOT}/volume-plugins`,
    failSwapOn: false,
    makeIPTablesUtilChains: false,
    resolvConf: '',
    // No name server runs, but without this the kubelet posts two warnings at every sync of every pod.
    clusterDNS: ['127.0.0.1'],
    // Images cannot be pulled again, and the node's disk is a tmpfs whose free space means little.
    imageGCHighThresholdPercent: 100,
    evictionHard: { 'memory.available': '100Mi' },
    ...settings,
    authentication: {
      ...(isRecord(settings.authentication) && settings.authentication),
      anonymous: { enabled: false },
      x509: { clientCAFile: certificate('ca') },
    },
  };
}
