import type { V1Container, V1PodSpec, V1ResourceRequirements } from '@kubernetes/client-node';
import { parseBytes, parseMillicores } from '../base/quantity.js';
import { isRecord, mapValues } from '../base/record.js';
import { suggest } from '../base/suggestion.js';
import { containersOf } from '../experiment/pod-resources.js';
import type { KubeObject } from '../job/manifests.js';
import type { ShapeProblem } from '../kube/shape.js';
import { parseReference } from './image/reference.js';

const DNS_LABEL = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;
/** The fields by which a pod names a ConfigMap or Secret. */
const REFERENCE_KINDS: Record<string, string> = {
  configMap: 'ConfigMap',
  configMapRef: 'ConfigMap',
  configMapKeyRef: 'ConfigMap',
  secret: 'Secret',
  secretRef: 'Secret',
  secretKeyRef: 'Secret',
};

type Path = ShapeProblem['path'];

export interface ObjectReference {
  kind: string;
  path: Path;
  /** Holds the name, under `nameKey`. */
  holder: Record<string, unknown>;
  nameKey: 'name' | 'secretName';
}

export interface ObjectSummary {
  kind: string;
  name: string;
  keys: string[];
}

export function summaryOf({ kind, metadata, data, stringData, binaryData }: KubeObject): ObjectSummary {
  return {
    kind,
    name: metadata.name,
    keys: Object.keys({ ...(data as object), ...(stringData as object), ...(binaryData as object) }),
  };
}

/** As Kubernetes reads it: a null or an empty list is no value, and a quantity is text. */
export function normalised(written: object): V1PodSpec {
  const clean = (value: unknown, key: string): unknown => {
    if (Array.isArray(value)) return value.map((item) => clean(item, ''));
    if (!isRecord(value)) return value;
    const isEmpty = (inner: unknown, name: string): boolean =>
      inner === null ||
      inner === undefined ||
      (name !== 'args' && Array.isArray(inner) && inner.length === 0);
    const kept = Object.fromEntries(Object.entries(value).filter(([name, inner]) => !isEmpty(inner, name)));
    return ['requests', 'limits', 'overhead'].includes(key)
      ? mapValues(kept, String)
      : mapValues(kept, clean);
  };
  return clean(written, '') as V1PodSpec;
}

export function referencesIn(value: unknown, path: Path = []): ObjectReference[] {
  if (typeof value !== 'object' || value === null) return [];
  return (Object.entries(value) as [string, unknown][]).flatMap(([key, inner]) => {
    const at = [...path, Array.isArray(value) ? Number(key) : key];
    if (!Object.hasOwn(REFERENCE_KINDS, key) || !isRecord(inner)) return referencesIn(inner, at);
    return {
      kind: REFERENCE_KINDS[key]!,
      path: at,
      holder: inner,
      nameKey: 'secretName' in inner ? 'secretName' : 'name',
    };
  });
}

/** The first thing that would keep a well-formed pod from being accepted or started. */
export function podProblem(spec: V1PodSpec, objects: readonly ObjectSummary[]): ShapeProblem | undefined {
  if (!spec.containers) return { path: [], message: 'the pod has no containers.' };
  const listed = (['initContainers', 'containers'] as const).flatMap((list) =>
    (spec[list] ?? []).map((container, index) => ({ container, path: [list, index] })),
  );
  const empty = listed.find(({ container }) => !isRecord(container));
  if (empty) return { path: empty.path, message: 'this container is empty.' };
  const problems = [
    resourceProblem(spec.resources, [], 'the pod'),
    ...listed.map(({ container, path }) => containerProblem(spec, container, path)),
    ...referencesIn(spec).map(({ kind, path, holder, nameKey }): ShapeProblem | undefined => {
      const name = String(holder[nameKey]);
      const ofKind = objects.filter((object) => object.kind === kind);
      const found = ofKind.find((object) => object.name === name);
      const items = (Array.isArray(holder.items) ? holder.items : [holder]) as { key?: string }[];
      const lacking = items.find((item) => item?.key !== undefined && !found?.keys.includes(item.key))?.key;
      if (holder.optional === true || (found && !lacking)) return undefined;
      if (found)
        return {
          path,
          message: `${kind} ${name} has no key ${lacking}.`,
          hint: suggest(lacking!, found.keys),
        };
      const hint = `Add it to the manifest, or to the workload's \`${kind === 'Secret' ? 'secrets' : 'configMaps'}\`.`;
      return { path, message: `the pod needs ${kind} ${name}, which the job does not have.`, hint };
    }),
  ];
  return problems.find(Boolean);
}

function containerProblem(spec: V1PodSpec, container: V1Container, path: Path): ShapeProblem | undefined {
  const { name, image, volumeMounts = [], resources } = container;
  const at = (key: string, message: string, hint?: string): ShapeProblem => ({
    path: [...path, key],
    message,
    hint,
  });
  if (!DNS_LABEL.test(name ?? ''))
    return at('name', 'this container has no valid name.', 'Use lower-case letters, digits and -.');
  if (containersOf(spec).find((other) => other.name === name) !== container)
    return at('name', `two containers are named ${name}.`);
  if (!image)
    return at(
      'image',
      `container ${name} has no image.`,
      `The pod's containers are ${containersOf(spec)
        .map((each) => each.name)
        .join(', ')}.`,
    );
  if (!image.startsWith('<') && !isReference(image))
    return at(
      'image',
      `${image} is not an image name.`,
      'Write it like registry.example/team/name:tag. Render a chart to a file first.',
    );
  const portNames = container.ports?.map((port) => port?.name) ?? [];
  for (const key of ['startupProbe', 'readinessProbe', 'livenessProbe'] as const) {
    const port = (container[key]?.httpGet ?? container[key]?.tcpSocket)?.port;
    if (typeof port === 'string' && !portNames.includes(port))
      return at(
        key,
        `container ${name} has no port named ${port}.`,
        'Name one of its `ports`, or write a number without quotes.',
      );
  }
  const volumes = spec.volumes?.map((volume) => volume?.name) ?? [];
  const unmounted = volumeMounts.findIndex((mount) => !volumes.includes(mount?.name));
  if (unmounted < 0) return resourceProblem(resources, path, `container ${name}`);
  const wanted = String(volumeMounts[unmounted]?.name);
  return {
    path: [...path, 'volumeMounts', unmounted],
    message: `the pod has no volume ${wanted}.`,
    hint: volumes[0] && suggest(wanted, volumes),
  };
}

function resourceProblem(
  resources: V1ResourceRequirements | undefined,
  owner: Path,
  subject: string,
): ShapeProblem | undefined {
  for (const side of ['limits', 'requests'] as const) {
    for (const [name, text] of Object.entries(resources?.[side] ?? {})) {
      const path = [...owner, 'resources', side, name];
      const parse = name === 'cpu' ? parseMillicores : parseBytes;
      if (!/^(cpu|memory|ephemeral-storage|hugepages-.+|.+\/.+)$/.test(name))
        return {
          path,
          message: `there is no resource ${name}.`,
          hint: suggest(name, ['cpu', 'memory', 'ephemeral-storage']),
        };
      if (
        parse(text) === undefined ||
        (name === 'memory' && text.endsWith('m')) ||
        (name === 'cpu' && /[kKMGT]i?$/.test(text))
      )
        return {
          path,
          message: `${text} is no amount of ${name}.`,
          hint: 'Write CPUs like 500m or 2, and memory like 256Mi.',
        };
      const limit = resources?.limits?.[name];
      if (limit !== undefined && parse(text)! > parse(limit)!)
        return {
          path,
          message: `${subject} requests ${text} of ${name}, above its limit of ${limit}.`,
          hint: 'Lower the request too.',
        };
    }
  }
  return undefined;
}

function isReference(image: string): boolean {
  try {
    return Boolean(parseReference(image));
  } catch {
    return false;
  }
}
