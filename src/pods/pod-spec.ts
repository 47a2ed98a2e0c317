import type { V1ConfigMap, V1Container, V1Pod, V1PodSpec, V1Volume } from '@kubernetes/client-node';
import { PROBE_FOLDER, type Runnable } from '../workload/prepare.js';
import type { PodRequest } from '../testbed/testbed.js';

export const CONTAINER_NAME = 'main';
export const OWNER_LABELS = {
  'app.kubernetes.io/managed-by': 'nodebench',
  'app.kubernetes.io/component': 'trial',
};
const PROBE_CONFIG_MAP = 'nodebench-probe';
const PIECES_FOLDER = '/.nodebench-pieces';
export const PROGRAM_FOLDER = '/.nodebench-program';

export interface PodRunnable extends Runnable {
  /** The ConfigMaps of the `join` program and of its pieces, when the command's program is not in the image. */
  shipment?: { joiner: string; pieces: string[] };
}

export function probeConfigMap(probe: Buffer): V1ConfigMap {
  return fileConfigMap(PROBE_CONFIG_MAP, 'probe', probe);
}

export function fileConfigMap(name: string, file: string, content: Buffer): V1ConfigMap {
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, labels: OWNER_LABELS },
    immutable: true,
    binaryData: { [file]: content.toString('base64') },
  };
}

/** One container and nothing else: a sidecar or init container would change the QoS class and take CPUs. */
export function probedPodSpec(request: PodRequest, runnable: PodRunnable): V1PodSpec {
  const { image, command, env } = runnable;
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
  };
  if (image?.archive) return { containers: [container] };
  container.volumeMounts = [{ name: 'probe', mountPath: PROBE_FOLDER, readOnly: true }];
  const volumes = [{ name: 'probe', configMap: { name: PROBE_CONFIG_MAP, defaultMode: 0o755 } }];
  return withShipment(container, volumes, runnable);
}

// The program is put together before the probe starts, so none of that work is measured.
function withShipment(
  container: Readonly<V1Container>,
  volumes: V1Volume[],
  { shipment, command }: PodRunnable,
): V1PodSpec {
  if (!shipment) return { containers: [container], volumes };
  const files = [shipment.joiner, ...shipment.pieces];
  const [joiner = '', ...pieces] = files.map((name) => `${PIECES_FOLDER}/${name}`);
  return {
    containers: [
      {
        ...container,
        command: [joiner, literal(command[0]!), ...pieces, '--', ...container.command!],
        volumeMounts: [
          ...container.volumeMounts!,
          { name: 'pieces', mountPath: PIECES_FOLDER, readOnly: true },
          { name: 'program', mountPath: PROGRAM_FOLDER },
        ],
      },
    ],
    volumes: [
      ...volumes,
      {
        name: 'pieces',
        projected: {
          sources: [...new Set(files)].map((name) => ({ configMap: { name } })),
          defaultMode: 0o755,
        },
      },
      { name: 'program', emptyDir: {} },
    ],
  };
}

export function idlePodSpec(image: string): V1PodSpec {
  return { containers: [{ name: CONTAINER_NAME, image, imagePullPolicy: 'IfNotPresent' }] };
}

/** A bare pod that is never restarted or rescheduled, so a rejection happens once. */
export function barePod(name: string, nodeName: string, spec: Readonly<V1PodSpec>): V1Pod {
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
