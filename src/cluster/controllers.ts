import { createClient, kubeconfigFor, type Credentials } from './credentials.js';
import { certificate, command, type Daemon } from './daemons.js';
import { API_PORT, NODE_ROOT } from './layout.js';

export type ControllerName = 'kube-controller-manager' | 'kube-scheduler';

// None of these acts on nodes, so replacing the kubelet taints and evicts nothing.
const CONTROL_LOOPS = [
  'daemonset',
  'deployment',
  'replicaset',
  'statefulset',
  'job',
  'garbagecollector',
  'namespace',
  'serviceaccount',
  'root-ca-cert-publisher',
  'clusterrole-aggregation',
];

const FLAGS = {
  'kube-controller-manager': {
    controllers: CONTROL_LOOPS.join(','),
    'use-service-account-credentials': true,
    'root-ca-file': certificate('ca'),
    'kube-api-qps': 200,
    'kube-api-burst': 400,
  },
  'kube-scheduler': {},
};

/** It listens on no port, and logs in as the user that Kubernetes' default roles are bound to. */
export async function controllerDaemon(
  name: ControllerName,
  credentials: Credentials,
): Promise<{ daemon: Daemon; kubeconfig: { path: string; text: string } }> {
  const path = `${NODE_ROOT}/${name}.kubeconfig`;
  const flags = { kubeconfig: path, 'secure-port': 0, 'leader-elect': false, ...FLAGS[name] };
  const user = await createClient(`system:${name}`, credentials);
  return {
    daemon: { name, cgroup: 'control', command: command(name, flags) },
    kubeconfig: { path, text: kubeconfigFor(credentials, API_PORT, user) },
  };
}
