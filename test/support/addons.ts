import { join } from 'node:path';
import { stringify } from 'yaml';
import { loadJob } from '../../src/job/load.js';
import { makePlan } from '../../src/plan/plan.js';
import { EMBEDDED } from '../../src/provider/provider.js';
import { loadAddons } from '../../src/addons/load.js';
import { loadWorkloads } from '../../src/workload/load.js';
import { folderWith } from './folder.js';
import { NONE, STATIC } from './node.js';
import { machineWith } from './plans.js';

export const SECRET_VALUE = 'correct-horse-battery';

export const yamlOf = (...objects) => objects.map((object) => stringify(object)).join('---\n');

export const objectOf = (apiVersion, kind, name, fields = {}, namespace?) => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  ...fields,
});

/** A DaemonSet of one container, with these fields over that container's and the pod's. */
export function daemonSet(container = {}, pod = {}, name = 'agent', namespace = 'kube-system') {
  const labels = { app: name };
  const containers = [{ name: 'main', image: 'example.test/agent:1', ...container }];
  const template = { metadata: { labels }, spec: { containers, ...pod } };
  return objectOf(
    'apps/v1',
    'DaemonSet',
    name,
    { spec: { selector: { matchLabels: labels }, template } },
    namespace,
  );
}

export const SECRET = objectOf(
  'v1',
  'Secret',
  'login',
  { stringData: { password: SECRET_VALUE } },
  'kube-system',
);

export const CRD = objectOf('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'tunings.example.test', {
  spec: {
    group: 'example.test',
    scope: 'Cluster',
    names: { kind: 'Tuning', plural: 'tunings' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', properties: { level: { type: 'integer' } } } },
      },
    ],
  },
});

export const tuning = (level) => objectOf('example.test/v1', 'Tuning', 'main', { level });

/** Lets the account `agent` read tunings. */
export const RBAC = [
  objectOf('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', 'agent', {
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'agent' },
    subjects: [{ kind: 'ServiceAccount', name: 'agent', namespace: 'kube-system' }],
  }),
  objectOf('rbac.authorization.k8s.io/v1', 'ClusterRole', 'agent', {
    rules: [{ apiGroups: ['example.test'], resources: ['tunings'], verbs: ['get'] }],
  }),
  objectOf('v1', 'ServiceAccount', 'agent', {}, 'kube-system'),
];

const ADDON_PROVIDER = { name: 'local', capabilities: EMBEDDED };

/** Plans these keys over a none-against-static job whose add-on `agent` is in agent.yaml. */
export async function planWithAddons(
  keys = {},
  files = {},
  { machine = machineWith(), provider = ADDON_PROVIDER } = {},
) {
  const folder = folderWith({
    'agent.yaml': daemonSet(),
    'job.yaml': {
      variants: [NONE, STATIC],
      workloads: [{ name: 'npb-cg' }],
      addons: [{ name: 'agent', manifests: 'agent.yaml' }],
      ...keys,
    },
    ...files,
  });
  const job = await loadJob(join(folder, 'job.yaml'));
  const addons = await loadAddons(job, provider);
  return makePlan({ job, workloads: await loadWorkloads(job), machine, provider, addons, seed: 1 });
}
