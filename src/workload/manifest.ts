import type { V1Container, V1PodSpec, V1PodTemplateSpec, V1Service } from '@kubernetes/client-node';
import { NodebenchError } from '../base/errors.js';
import { isRecord } from '../base/record.js';
import { suggest } from '../base/suggestion.js';
import {
  describeObject,
  readLocatedManifests,
  type KubeObject,
  type LocatedManifest,
} from '../job/manifests.js';
import { requireWellFormedSecret } from '../job/secret-manifests.js';
import type { KeyPath } from '../job/yaml-file.js';
import { shapeProblem } from '../kube/shape.js';
import { normalised, podProblem, summaryOf, type ObjectSummary } from './pod-checks.js';

/** Where a Pod's owners keep its template. Custom resources such as Argo's Rollout use the first. */
const TEMPLATE_PATHS = [['spec', 'template'], ['spec', 'jobTemplate', 'spec', 'template'], ['template']];
const DEFAULT_CONTAINER = 'kubectl.kubernetes.io/default-container';
const NEVER_ENDING = ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'ReplicationController'];

/** A user's pod, as its manifest has it. */
export interface PodTemplate {
  spec: V1PodSpec;
  metadata: { labels?: Record<string, string> | undefined; annotations?: Record<string, string> | undefined };
  /** The measured one. */
  container: string;
  /** Its ConfigMaps and Secrets. */
  objects: KubeObject[];
  /** The names under which its Services lead to it. */
  hostnames: string[];
  /** Its owner would restart it, so it may never end. */
  isLasting: boolean;
  /** What the file asks for that a trial does not do. */
  notes: string[];
  /** An input error at this key of the pod's spec. */
  errorAt(path: KeyPath, message: string, hint?: string): Error;
}

interface Owner extends LocatedManifest {
  path: string[];
  template: V1PodTemplateSpec;
}

export interface ManifestChoice {
  name: string | undefined;
  container: string | undefined;
  /** Objects that the job gives the pod itself. */
  given: readonly ObjectSummary[];
  /** An input error at this key of the workload. */
  refuse: (key: string, message: string, hint?: string) => Error;
}

export async function readPodTemplate(path: string, choice: ManifestChoice): Promise<PodTemplate> {
  const manifests = await readLocatedManifests(path);
  const owner = chooseOwner(manifests.flatMap(asOwner), path, choice);
  const errorIn = (manifest: LocatedManifest, at: KeyPath, message: string, hint?: string): Error =>
    new NodebenchError('input', `${manifest.placeOf(at)}: ${message}`, { hint });
  const errorAt: PodTemplate['errorAt'] = (at, ...problem) =>
    errorIn(owner, [...owner.path, 'spec', ...at], ...problem);
  const ofKind = (...kinds: string[]): LocatedManifest[] =>
    manifests.filter(({ object }) => object.apiVersion === 'v1' && kinds.includes(object.kind));
  const [objects, services] = [ofKind('ConfigMap', 'Secret'), ofKind('Service')];
  ofKind('Secret').forEach(requireWellFormedSecret);
  for (const manifest of [...objects, ...services]) {
    const problem = await shapeProblem(`V1${manifest.object.kind}`, manifest.object);
    if (problem) throw errorIn(manifest, problem.path, problem.message, problem.hint);
  }
  const { metadata = {}, spec: written = {} } = owner.template;
  const misshapen = await shapeProblem('V1PodTemplateSpec', { metadata, spec: written });
  if (misshapen) throw errorIn(owner, [...owner.path, ...misshapen.path], misshapen.message, misshapen.hint);
  const spec = withClaims(normalised(written), owner.object);
  const problem = podProblem(spec, [...choice.given, ...objects.map(({ object }) => summaryOf(object))]);
  if (problem) throw errorAt(problem.path, problem.message, problem.hint);

  const leading = services
    .map(({ object }) => object as V1Service & KubeObject)
    .filter((service) => selects(service, metadata.labels));
  const used: object[] = [owner.object, ...objects.map(({ object }) => object), ...leading];
  const { replicas, parallelism } = isRecord(owner.object.spec) ? owner.object.spec : {};
  const copies = Number(replicas ?? parallelism ?? 1);
  return {
    spec,
    metadata: { labels: metadata.labels, annotations: withoutLastApplied(metadata.annotations) },
    container: measuredContainer(spec, choice.container ?? metadata.annotations?.[DEFAULT_CONTAINER], choice),
    objects: objects.map(({ object }) => object),
    hostnames: leading.flatMap(({ metadata: { name, namespace } }) =>
      ['', '.NS', '.NS.svc', '.NS.svc.cluster.local'].map(
        (ending) => name + ending.replace('NS', namespace || 'default'),
      ),
    ),
    isLasting: NEVER_ENDING.includes(owner.object.kind),
    notes: [
      ...(copies > 1 ? [`one pod runs, not ${copies}`] : []),
      ...manifests
        .filter(({ object }) => !used.includes(object))
        .map(({ object }) => `${describeObject(object)} is not applied`),
      ...leading.flatMap((service) => portNotes(service, spec)),
    ],
    errorAt,
  };
}

function asOwner(manifest: LocatedManifest): Owner[] {
  const { object } = manifest;
  for (const path of object.kind === 'Pod' ? [[]] : TEMPLATE_PATHS) {
    const template = path.reduce<unknown>((value, key) => (isRecord(value) ? value[key] : undefined), object);
    if (isRecord(template) && (object.kind === 'Pod' || 'spec' in template))
      return [{ ...manifest, path, template }];
  }
  return [];
}

function chooseOwner(
  owners: readonly Owner[],
  path: string,
  { name, container, refuse }: ManifestChoice,
): Owner {
  if (owners.length === 0)
    throw refuse(
      'manifest',
      `${path} holds no Pod, and nothing with a pod template.`,
      'A Deployment keeps its pod under spec.template.spec.',
    );
  const holds = ({ template }: Owner): boolean =>
    Array.isArray(template.spec?.containers) &&
    template.spec.containers.some((each) => each?.name === container);
  const candidates = [
    owners,
    owners.filter(({ object }) => object.metadata.name === name),
    owners.filter(holds),
  ];
  const only = candidates.find(({ length }) => length === 1);
  if (only) return only[0]!;
  throw refuse(
    'manifest',
    `${path} holds ${owners.length} pods: ${owners.map(({ object }) => describeObject(object)).join(', ')}.`,
    'Give the workload the `name` of one, or a `container` that only one has.',
  );
}

function measuredContainer(
  { containers, initContainers = [] }: V1PodSpec,
  container: string | undefined,
  { refuse }: ManifestChoice,
): string {
  const names = containers.map(({ name }) => name);
  // The first is often a proxy, and a change to that would pass for no change to the application.
  if (container === undefined && names.length > 1)
    throw refuse(
      'manifest',
      `the pod has ${names.length} containers: ${names.join(', ')}.`,
      "Name the one to measure as the workload's `container`.",
    );
  if (container === undefined || names.includes(container)) return container ?? names[0]!;
  const isInit = initContainers.some(({ name }) => name === container);
  const problem = isInit
    ? `${container} is an init container, which cannot be held until the trial starts`
    : `the pod has no container ${container}`;
  throw refuse('container', `${problem}.`, suggest(container, names));
}

/** A StatefulSet's controller adds these volumes. */
function withClaims(spec: Readonly<V1PodSpec>, { spec: ownerSpec }: KubeObject): V1PodSpec {
  const claims = (
    isRecord(ownerSpec) && Array.isArray(ownerSpec.volumeClaimTemplates) ? ownerSpec.volumeClaimTemplates : []
  ) as Partial<KubeObject>[];
  const volumes = claims
    .map((claim) => String(claim?.metadata?.name))
    .map((name) => ({ name, persistentVolumeClaim: { claimName: name } }));
  return volumes.length > 0 ? { ...spec, volumes: [...(spec.volumes ?? []), ...volumes] } : spec;
}

function selects({ spec }: V1Service, labels: Record<string, string> = {}): boolean {
  const wanted = Object.entries(spec?.selector ?? {});
  return wanted.length > 0 && wanted.every(([key, value]) => labels[key] === value);
}

/** No proxy runs, so a Service's name leads straight to the pod. */
function portNotes({ metadata, spec: service }: V1Service, { containers }: V1PodSpec): string[] {
  const named = containers.flatMap(({ ports }: V1Container) => ports ?? []);
  return (service?.ports ?? []).flatMap(({ port, targetPort = port }) => {
    const target = named.find(({ name }) => name === targetPort)?.containerPort ?? targetPort;
    return target === port
      ? []
      : `Service ${metadata?.name} leads straight to the pod, so its port ${port} is reached as ${target}`;
  });
}

/** kubectl keeps a copy of the whole object there. */
function withoutLastApplied(
  annotations: Record<string, string> | undefined,
): Record<string, string> | undefined {
  return (
    annotations &&
    Object.fromEntries(
      Object.entries(annotations).filter(([key]) => !key.endsWith('/last-applied-configuration')),
    )
  );
}
