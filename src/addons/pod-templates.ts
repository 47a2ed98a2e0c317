import { sum } from 'simple-statistics';
import { z } from 'zod';
import { parseBytes } from '../base/quantity.js';
import { API_PORT, NODE_ADDRESS } from '../cluster/layout.js';
import { textValue } from '../job/values.js';
import { exclusiveCpusOf } from '../experiment/pinning.js';
import { containersOf, podRequestOf, type Resource } from '../experiment/pod-resources.js';
import type { Footprint } from '../experiment/addon.js';
import { checked, groupKindOf, type KubeObject, type Manifest } from '../job/manifests.js';

const TEMPLATE_OWNERS = [
  'DaemonSet.apps',
  'Deployment.apps',
  'StatefulSet.apps',
  'ReplicaSet.apps',
  'Job.batch',
];
// These are in memory, and the node's own.
const PRIVATE_FOLDERS = /^\/(var\/lib|var\/log|var\/run|run)(\/|$)/;
// No proxy serves the `kubernetes` Service, so clients in pods are told the API server's own address.
const API_VARIABLES = { KUBERNETES_SERVICE_HOST: NODE_ADDRESS, KUBERNETES_SERVICE_PORT: `${API_PORT}` };

const quantity = textValue
  .refine((text) => parseBytes(text) !== undefined, 'Write it like 100m or 64Mi.')
  .nullish();
const amounts = z.object({ cpu: quantity, memory: quantity }).nullish();
const resources = z.object({ requests: amounts, limits: amounts }).nullish();

const containerSchema = z.object({
  image: z.string(),
  imagePullPolicy: z.string().nullish(),
  restartPolicy: z.string().nullish(),
  env: z.array(z.object({ name: z.string(), value: z.unknown().optional() })).nullish(),
  resources,
  securityContext: z.object({ privileged: z.boolean().nullish() }).nullish(),
  volumeMounts: z.array(z.object({ name: z.string(), readOnly: z.boolean().nullish() })).nullish(),
});

const podSpecSchema = z.object({
  containers: z.array(containerSchema).min(1),
  initContainers: z.array(containerSchema).nullish(),
  resources,
  volumes: z
    .array(z.object({ name: z.string(), hostPath: z.object({ path: z.string() }).nullish() }))
    .nullish(),
});

const count = z.int().min(0).nullish();
const podSchema = z.object({ spec: podSpecSchema });
const ownerSchema = z.object({
  spec: z.object({ replicas: count, parallelism: count, template: podSchema }),
});

type PodSpec = z.infer<typeof podSpecSchema>;

const NO_POD: PodSpec = { containers: [] };

export function makesPods(object: KubeObject): boolean {
  return ['Pod', ...TEMPLATE_OWNERS].includes(groupKindOf(object));
}

export function imagesOf(manifest: Manifest): string[] {
  return containersOf(templateOf(manifest)?.spec ?? NO_POD).map(({ image }) => image);
}

export function footprintOf(manifests: readonly Manifest[]): Footprint {
  const templates = manifests.flatMap((manifest) => templateOf(manifest) ?? []);
  const total = (resource: Resource): number =>
    sum(templates.map(({ spec, copies }) => copies * podRequestOf(spec, resource)));
  return {
    pods: sum(templates.map(({ copies }) => copies)),
    millicores: total('cpu'),
    memoryBytes: total('memory'),
  };
}

/** Whether the static CPU policy would give one of its containers CPUs of its own. */
export function takesExclusiveCpus(manifest: Manifest): boolean {
  const spec = templateOf(manifest)?.spec;
  return spec !== undefined && containersOf(spec).some((container) => exclusiveCpusOf(spec, container) > 0);
}

/** Whether it can change the machine in ways that outlast the node. */
export function reachesHost(manifest: Manifest): boolean {
  const spec = templateOf(manifest)?.spec ?? NO_POD;
  const onHost =
    spec.volumes?.filter(({ hostPath }) => hostPath && !PRIVATE_FOLDERS.test(hostPath.path)) ?? [];
  return containersOf(spec).some(
    ({ securityContext, volumeMounts }) =>
      securityContext?.privileged ||
      volumeMounts?.some(({ name, readOnly }) => !readOnly && onHost.some((volume) => volume.name === name)),
  );
}

/** The object as the embedded node needs it: that node pulls nothing, and has no Service proxy. */
export function adaptedToNode(manifest: Manifest): Manifest {
  if (!templateOf(manifest)) return manifest;
  const object = structuredClone(manifest.object);
  const spec =
    object.kind === 'Pod' ? object.spec : (object.spec as { template: { spec: unknown } }).template.spec;
  for (const container of containersOf(spec as PodSpec)) {
    const own = container.env ?? [];
    const added = Object.entries(API_VARIABLES).filter(([name]) => !own.some((entry) => entry.name === name));
    container.env = [...added.map(([name, value]) => ({ name, value })), ...own];
    container.imagePullPolicy = 'Never';
  }
  return { ...manifest, object };
}

function templateOf({ object, place }: Manifest): { spec: PodSpec; copies: number } | undefined {
  if (!makesPods(object)) return undefined;
  if (object.kind === 'Pod') return { spec: checked(podSchema, object, place).spec, copies: 1 };
  const { replicas, parallelism, template } = checked(ownerSchema, object, place).spec;
  return { spec: template.spec, copies: replicas ?? parallelism ?? 1 };
}
