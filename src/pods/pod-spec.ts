import type { V1ConfigMap, V1Container, V1Pod, V1PodSpec, V1Volume } from '@kubernetes/client-node';
import { SERVER_ADDRESS, type PodPlan } from '../experiment/experiment.js';
import { containersOf } from '../experiment/pod-resources.js';
import { commandLine, literal } from '../workload/command-line.js';
import { PROBE_FOLDER, type PodImage, type PodImages } from '../workload/prepare.js';

export const OWNER_LABELS = {
  'app.kubernetes.io/managed-by': 'nodebench',
  'app.kubernetes.io/component': 'trial',
};
const PROBE_CONFIG_MAP = 'nodebench-probe';
const PIECES_FOLDER = '/.nodebench-pieces';
export const PROGRAM_FOLDER = '/.nodebench-program';

/** A node, and what stands there behind each image name of the plan. */
export interface PodNode {
  name: string;
  images: PodImages;
}

/** The planned pod as it is created: bound to its node, with its images filled in and its commands under the probe. */
export function podObject(plan: PodPlan, name: string, node: PodNode): V1Pod {
  const spec = structuredClone(plan.spec);
  for (const container of containersOf(spec)) {
    const image = node.images[container.image!]!;
    container.image = image.reference;
    container.imagePullPolicy = image.archive ? 'Never' : 'IfNotPresent';
    if (Object.hasOwn(plan.probed, container.name))
      addProbe(spec, container, image, probeFlags(plan, container.name));
  }
  const { labels, annotations } = plan.metadata ?? {};
  return Object.assign(barePod(name, node.name, spec), {
    metadata: { name, labels: { ...labels, ...OWNER_LABELS }, annotations },
  });
}

export function probeFlags({ spec, program }: PodPlan, container: string): string[] {
  if (initContainersOf(spec).includes(container)) return ['--exec'];
  if (program && container !== program.container) return ['--start', '--unfiltered'];
  const { repeats, unfiltered, disk } = program ?? {};
  return [
    ...(repeats ? ['--repeat'] : []),
    ...(unfiltered ? ['--unfiltered'] : []),
    ...(disk ? ['--disk', literal(disk)] : []),
  ];
}

/** The names of those that end before the pod's own containers start, unlike sidecars. */
export function initContainersOf({ initContainers = [] }: V1PodSpec): string[] {
  return initContainers.filter(({ restartPolicy }) => restartPolicy !== 'Always').map(({ name }) => name);
}

export function withServerAddress(plan: PodPlan, address: string): PodPlan {
  return {
    ...plan,
    spec: JSON.parse(JSON.stringify(plan.spec).replaceAll(SERVER_ADDRESS, address)) as V1PodSpec,
  };
}

/** In the container itself: a sidecar or init container of ours would change the QoS class and take CPUs. */
function addProbe(spec: V1PodSpec, container: V1Container, image: PodImage, flags: string[]): void {
  const mount = (mountPath: string, volume: V1Volume): void => {
    (container.volumeMounts ??= []).push({ name: volume.name, mountPath, readOnly: !volume.emptyDir });
    if (!spec.volumes?.some(({ name }) => name === volume.name)) (spec.volumes ??= []).push(volume);
  };
  container.command = [`${PROBE_FOLDER}/probe`, ...flags, '--', ...commandLine(container, image)];
  delete container.args;
  // The probe ends when its stdin closes, so a harness that dies leaves nothing running.
  if (!flags.includes('--exec')) Object.assign(container, { stdin: true, stdinOnce: true });
  // It may fail before anyone listens, and then its last lines are the reason.
  if (flags.includes('--exec') || flags.includes('--start'))
    container.terminationMessagePolicy = 'FallbackToLogsOnError';
  if (image.archive) return;
  mount(PROBE_FOLDER, { name: 'nodebench-probe', configMap: { name: PROBE_CONFIG_MAP, defaultMode: 0o755 } });
  if (!image.upload) return;
  // The program is put together before the probe starts, so none of that work is measured.
  const files = [image.upload.joiner, ...image.upload.pieces];
  const [joiner = '', ...pieces] = files.map((name) => `${PIECES_FOLDER}/${name}`);
  container.command.unshift(joiner, literal(image.config.Entrypoint![0]!), ...pieces, '--');
  const sources = [...new Set(files)].map((name) => ({ configMap: { name } }));
  mount(PIECES_FOLDER, {
    name: `nodebench-pieces-${image.digest.slice(-8)}`,
    projected: { sources, defaultMode: 0o755 },
  });
  mount(PROGRAM_FOLDER, { name: 'nodebench-program', emptyDir: {} });
}

export function probeConfigMap(probe: Buffer): V1ConfigMap {
  return fileConfigMap(PROBE_CONFIG_MAP, 'probe', probe);
}

export function fileConfigMap(name: string, file: string, content: Buffer): V1ConfigMap {
  const binaryData = { [file]: content.toString('base64') };
  return ownObject({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, binaryData });
}

/** Labelled for the sweep, and immutable, which spares the kubelet a watch. */
export function ownObject<Object extends { metadata: object }>(object: Object): Object {
  return { ...object, metadata: { ...object.metadata, labels: OWNER_LABELS }, immutable: true };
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
