import type { V1Node, V1NodeList, V1Pod, V1PodList } from '@kubernetes/client-node';
import { sum } from 'simple-statistics';
import { parseBytes, parseMillicores } from '../../base/quantity.js';
import type { ProviderOptions } from '../../experiment/target.js';
import type { KubeconfigTarget } from '../../job/targets/kubeconfig.js';
import type { KubeClient } from '../../kube/client.js';
import { readKubeletConfig } from '../../pods/configz.js';
import { OWNER_LABELS } from '../../pods/pod-spec.js';
import { withoutV } from '../../experiment/versions.js';
import { podRequestOf } from '../../experiment/pod-resources.js';
import type { ExistingNode } from '../../experiment/target.js';
import { sketchCpus } from '../sketch.js';
import { chooseNodes, nameOf } from './choose-nodes.js';
import { namespaceNeeds, requirePermissions } from './permissions.js';

export interface FoundNode extends ExistingNode {
  object: V1Node;
}

/** Each variant's node, as far as the API server and its kubelet describe it. Changes nothing. */
export async function readNodes(
  client: KubeClient,
  options: ProviderOptions<KubeconfigTarget>,
  signal: AbortSignal,
): Promise<FoundNode[]> {
  const { namespace } = options.target;
  await requirePermissions(
    client,
    [{ resource: 'nodes', verbs: ['list'] }, ...namespaceNeeds(namespace)],
    signal,
  );
  const chosen = chooseNodes(options, (await client.json<V1NodeList>('/api/v1/nodes', { signal })).items);
  const distinct = [...new Set(chosen)];
  const needs = distinct.map((node) => ({ resource: 'nodes/proxy', verbs: ['get'], name: nameOf(node) }));
  await requirePermissions(client, needs, signal);
  const found = await Promise.all(distinct.map((node) => readNode(client, node, namespace, signal)));
  return chosen.map((node) => found[distinct.indexOf(node)]!);
}

async function readNode(
  client: KubeClient,
  object: V1Node,
  namespace: string | undefined,
  signal: AbortSignal,
): Promise<FoundNode> {
  const name = nameOf(object);
  const kubelet = `/api/v1/nodes/${name}/proxy`;
  const [kubeletConfig, pods, metrics, cadvisor] = await Promise.all([
    readKubeletConfig(client, name, signal),
    client.json<Partial<V1PodList>>(`${kubelet}/pods`, { signal }),
    client.text(`${kubelet}/metrics`, { signal }),
    client.text(`${kubelet}/metrics/cadvisor`, { signal }),
  ]);
  const { capacity = {}, allocatable = {}, nodeInfo } = object.status ?? {};
  // Trial pods in our namespace are a killed run's, and are removed before we start.
  const others = (pods.items ?? []).filter(
    (pod) => !(pod.metadata?.namespace === namespace && isTrialPod(pod)),
  );
  const count = (parseMillicores(capacity.cpu ?? '') ?? 0) / 1000;
  return {
    name,
    object,
    kubeletConfig,
    kubeletVersion: withoutV(nodeInfo?.kubeletVersion),
    freeMillicores: (parseMillicores(allocatable.cpu ?? '') ?? 0) - sum(others.map(requestedMillicores)),
    machine: {
      architecture: nodeInfo?.architecture ?? '',
      cpuModel: `node ${name}`,
      cpus: sketchCpus(
        count,
        gauge(cadvisor, 'machine_cpu_physical_cores'),
        gauge(cadvisor, 'machine_cpu_sockets'),
      ),
      memoryBytes: parseBytes(capacity.memory ?? '') ?? 0,
      kernel: nodeInfo?.kernelVersion ?? '',
      cgroupVersion: gauge(metrics, 'kubelet_cgroup_version') === 1 ? 1 : 2,
    },
  };
}

export function requestedMillicores({ spec, status }: V1Pod): number {
  const hasEnded = status?.phase === 'Succeeded' || status?.phase === 'Failed';
  return spec && !hasEnded ? podRequestOf(spec, 'cpu') : 0;
}

function isTrialPod({ metadata }: V1Pod): boolean {
  return Object.entries(OWNER_LABELS).every(([key, value]) => metadata?.labels?.[key] === value);
}

// cAdvisor reports 0 for what it could not count.
function gauge(metrics: string, name: string): number | undefined {
  return Number(new RegExp(`^${name}(?:\\{.*\\})? (\\S+)`, 'm').exec(metrics)?.[1]) || undefined;
}
