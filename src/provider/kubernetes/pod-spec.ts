import type { V1ConfigMap, V1Container, V1Pod, V1PodSpec } from '@kubernetes/client-node';
import type { Runnable } from '../../workload/prepare.js';
import type { PodRequest } from '../testbed.js';

export const CONTAINER_NAME = 'main';
export const OWNER_LABELS = { 'app.kubernetes.io/managed-by': 'nodebench' };
const PROBE_CONFIG_MAP = 'nodebench-probe';
const PROBE_FOLDER = '/.nodebench';

export function probeConfigMap(probe: Buffer): V1ConfigMap {
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: PROBE_CONFIG_MAP, labels: OWNER_LABELS },
    immutable: true,
    binaryData: { probe: probe.toString('base64') },
  };
}

/** One container and nothing else: a sidecar or init container would change the QoS class and take CPUs. */
export function probedPodSpec(request: PodRequest, { image, command, env }: Runnable): V1PodSpec {
  const { workload, qos, millicores, memoryBytes, extraArgs = [], repeat } = request;
  const cpu = `${millicores}m`;
  const fixed = { memory: `${memoryBytes}`, ...workload.resources };
  const container: V1Container = {
    name: CONTAINER_NAME,
    image: image?.reference,
    imagePullPolicy: image?.archive ? 'Never' : 'IfNotPresent',
    command: [`${PROBE_FOLDER}/probe`, ...(repeat ? ['--repeat'] : []), '--', ...command, ...extraArgs].map(
      literal,
    ),
    env: Object.entries({ ...request.env, ...env }).map(([name, value]) => ({ name, value: literal(value) })),
    resources: { requests: { cpu, ...fixed }, limits: qos === 'Guaranteed' ? { cpu, ...fixed } : fixed },
    // The probe ends when its stdin closes, so a harness that dies leaves nothing running.
    stdin: true,
    stdinOnce: true,
    volumeMounts: [{ name: 'probe', mountPath: PROBE_FOLDER, readOnly: true }],
  };
  return {
    containers: [container],
    volumes: [{ name: 'probe', configMap: { name: PROBE_CONFIG_MAP, defaultMode: 0o755 } }],
  };
}

export function idlePodSpec(image: string): V1PodSpec {
  return { containers: [{ name: CONTAINER_NAME, image, imagePullPolicy: 'IfNotPresent' }] };
}

/** A bare pod that is never restarted or rescheduled, so a rejection happens once. */
export function barePod(name: string, nodeName: string, spec: V1PodSpec): V1Pod {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, labels: OWNER_LABELS },
    spec: {
      ...spec,
      nodeName,
      restartPolicy: 'Never',
      terminationGracePeriodSeconds: 1,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
    },
  };
}

// The kubelet expands $(NAME) and turns $$ into $.
function literal(text: string): string {
  return text.replaceAll('$', () => '$$');
}
