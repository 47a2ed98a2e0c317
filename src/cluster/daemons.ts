import { CONTAINERD_METRICS_PORT } from '../collect/standard-sources.js';
import type { KubeletSettings } from '../job/kubelet-settings.js';
import type { Credentials } from './credentials.js';
import { API_PORT, CONTAINERD_SOCKET, NODE_ADDRESS, NODE_NAME, NODE_ROOT, nodeFile } from './layout.js';

export interface Daemon {
  name: string;
  /** The cgroup that accounts for it. All three are confined to the reserved CPUs. */
  cgroup: 'control' | 'kubelet' | 'runtime';
  command: string[];
}

export interface RuntimeOptions {
  sandboxImage: string;
  /** Opens containerd's metrics, which have no authentication, within the node's network. */
  runtimeMetrics?: boolean;
}

export const KUBECONFIG_FILE = `${NODE_ROOT}/kubeconfig`;
export const KUBELET_CONFIG_FILE = `${NODE_ROOT}/kubelet.json`;
const CONTAINERD_CONFIG_FILE = `${NODE_ROOT}/containerd.toml`;
export const ETCD_PORT = 2379;
const ETCD_URL = `https://127.0.0.1:${ETCD_PORT}`;
const ETCD_PEER_URL = 'https://127.0.0.1:2380';

export const certificate = (name: keyof Credentials): string => `${NODE_ROOT}/${name}.crt`;
const key = (name: keyof Credentials): string => `${NODE_ROOT}/${name}.key`;

export function command(program: string, flags: Record<string, string | number | boolean>): string[] {
  return [nodeFile(program), ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)];
}

export const ETCD: Daemon = {
  name: 'etcd',
  cgroup: 'control',
  command: command('etcd', {
    'data-dir': '/var/lib/etcd',
    'listen-client-urls': ETCD_URL,
    'advertise-client-urls': ETCD_URL,
    'listen-peer-urls': ETCD_PEER_URL,
    'initial-advertise-peer-urls': ETCD_PEER_URL,
    'initial-cluster': `default=${ETCD_PEER_URL}`,
    'cert-file': certificate('etcd'),
    'key-file': key('etcd'),
    'trusted-ca-file': certificate('etcd-ca'),
    'client-cert-auth': true,
    'peer-cert-file': certificate('etcd'),
    'peer-key-file': key('etcd'),
    'peer-trusted-ca-file': certificate('etcd-ca'),
    'peer-client-cert-auth': true,
    // A lone member still waits out one election.
    'heartbeat-interval': 50,
    'election-timeout': 250,
    // Its log is for other members to catch up from, and would fill memory for hours.
    'snapshot-count': 500,
    'max-wals': 1,
  }),
};

export function apiServerDaemon(hasControllers: boolean): Daemon {
  return {
    name: 'kube-apiserver',
    cgroup: 'control',
    command: command('kube-apiserver', {
      'etcd-servers': ETCD_URL,
      'etcd-cafile': certificate('etcd-ca'),
      'etcd-certfile': certificate('etcd'),
      'etcd-keyfile': key('etcd'),
      'advertise-address': NODE_ADDRESS,
      'secure-port': API_PORT,
      'tls-cert-file': certificate('server'),
      'tls-private-key-file': key('server'),
      'client-ca-file': certificate('ca'),
      'anonymous-auth': false,
      'authorization-mode': 'RBAC',
      'kubelet-certificate-authority': certificate('ca'),
      'kubelet-client-certificate': certificate('admin'),
      'kubelet-client-key': key('admin'),
      'kubelet-preferred-address-types': 'InternalIP',
      'service-account-issuer': 'https://kubernetes.default.svc',
      'service-account-key-file': key('server'),
      'service-account-signing-key-file': key('server'),
      'service-cluster-ip-range': '10.96.0.0/24',
      'allow-privileged': true,
      // Each waits for a controller, and the one for nodes never runs.
      'disable-admission-plugins': `TaintNodesByCondition${hasControllers ? '' : ',ServiceAccount'}`,
      // With etcd 3.4 the cache answers some watches with "Too large resource version".
      'watch-cache': false,
      'enable-priority-and-fairness': false,
      // etcd's files are in memory, and nothing reads old revisions or events.
      'etcd-compaction-interval': '1m',
      'event-ttl': '10m',
    }),
  };
}

export const CONTAINERD: Daemon = {
  name: 'containerd',
  cgroup: 'runtime',
  command: command('containerd', { config: CONTAINERD_CONFIG_FILE }),
};

export function kubeletDaemon(program: string): Daemon {
  const flags = {
    config: KUBELET_CONFIG_FILE,
    kubeconfig: KUBECONFIG_FILE,
    'node-ip': NODE_ADDRESS,
    'hostname-override': NODE_NAME,
  };
  return { name: 'kubelet', cgroup: 'kubelet', command: command(program, flags) };
}

/** What the embedded node needs, beneath what the job asks for. */
export function kubeletConfiguration(settings: KubeletSettings): KubeletSettings {
  return {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    authentication: { anonymous: { enabled: false }, x509: { clientCAFile: certificate('ca') } },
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
  };
}

/** Every file that the daemons read, by its path in the node. */
export function daemonFiles(credentials: Credentials, runtime: RuntimeOptions): Record<string, string> {
  const { ca, 'etcd-ca': etcdCa, etcd, server, admin } = credentials;
  return {
    [certificate('ca')]: ca.certificatePem,
    [certificate('etcd-ca')]: etcdCa.certificatePem,
    [certificate('etcd')]: etcd.certificatePem,
    [key('etcd')]: etcd.keyPem,
    [certificate('server')]: server.certificatePem,
    [key('server')]: server.keyPem,
    [certificate('admin')]: admin.certificatePem,
    [key('admin')]: admin.keyPem,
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
