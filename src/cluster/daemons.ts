import type { Credentials } from './credentials.js';
import { API_PORT, NODE_ADDRESS, NODE_ROOT, nodeFile } from './layout.js';

export interface Daemon {
  name: string;
  /** The cgroup that accounts for it. All three are confined to the reserved CPUs. */
  cgroup: 'control' | 'kubelet' | 'runtime';
  command: string[];
  /** What to do when it ends of its own accord. */
  hintIfItQuits?: string;
}

export const KUBECONFIG_FILE = `${NODE_ROOT}/kubeconfig`;
export const ETCD_PORT = 2379;
const ETCD_URL = `https://127.0.0.1:${ETCD_PORT}`;
const ETCD_PEER_URL = 'https://127.0.0.1:2380';

export const certificate = (name: keyof Credentials): string => `${NODE_ROOT}/${name}.crt`;
export const key = (name: keyof Credentials): string => `${NODE_ROOT}/${name}.key`;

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

/** By their paths in the node. */
export function credentialFiles(credentials: Credentials): Record<string, string> {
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
  };
}
