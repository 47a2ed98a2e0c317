import { command, type Daemon } from './daemons.js';
import { CONTAINERD_METRICS_PORT, NODE_ADDRESS, NODE_ROOT } from './layout.js';

export interface RuntimeOptions {
  sandboxImage: string;
  /** Opens containerd's metrics, which have no authentication, within the node's network. */
  runtimeMetrics?: boolean;
}

const CONTAINERD_CONFIG_FILE = `${NODE_ROOT}/containerd.toml`;

export const CONTAINERD: Daemon = {
  name: 'containerd',
  cgroup: 'runtime',
  command: command('containerd', { config: CONTAINERD_CONFIG_FILE }),
};

/** By their paths in the node. */
export function runtimeFiles(runtime: RuntimeOptions): Record<string, string> {
  return {
    [CONTAINERD_CONFIG_FILE]: containerdConfiguration(runtime),
    [`${NODE_ROOT}/cni/pods.conflist`]: JSON.stringify({
      cniVersion: '0.4.0',
      name: 'pods',
      plugins: [
        { type: 'ptp', ipam: { type: 'host-local', subnet: '10.88.0.0/16', routes: [{ dst: '0.0.0.0/0' }] } },
      ],
    }),
  };
}

function containerdConfiguration({ sandboxImage, runtimeMetrics }: RuntimeOptions): string {
  return `version = 2
# It would create /opt/containerd on the host.
disabled_plugins = ["io.containerd.internal.v1.opt"]
[metrics]
  address = "${runtimeMetrics ? `${NODE_ADDRESS}:${CONTAINERD_METRICS_PORT}` : ''}"
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "${sandboxImage}"
  # It would load a profile into the host's kernel.
  disable_apparmor = true
  # Without CAP_SYS_RESOURCE, lowering the OOM score fails every sandbox.
  restrict_oom_score_adj = true
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "${NODE_ROOT}/files"
  conf_dir = "${NODE_ROOT}/cni"
[plugins."io.containerd.nri.v1.nri"]
  # containerd 2 would launch the host's own plugins, which may move containers between CPUs.
  plugin_path = "${NODE_ROOT}/nri"
`;
}
