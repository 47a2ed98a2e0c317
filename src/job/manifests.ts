import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Schema } from 'yaml';
import { z } from 'zod';
import { hasErrno, messageOf, NodebenchError } from '../base/errors.js';
import { MEBIBYTE } from '../base/quantity.js';
import { isRecord } from '../base/record.js';
import { describeIssue } from './schema-issues.js';
import { offsetOf, YamlDocuments } from './yaml-documents.js';

export const MAX_MANIFEST_BYTES = 4 * MEBIBYTE;
// The schema of a custom resource takes two levels for each of its own.
const MAX_NESTING = 200;

// Kubernetes reads YAML 1.1's numbers and truth values: 0755 is octal, and `yes` is true.
const OLDER_SCALARS = new Schema({ schema: 'yaml-1.1' }).tags.filter(
  ({ tag, format }) => format === 'OCT' || tag.endsWith(':bool'),
);

// These become parts of a request's path.
const segment = z.string().regex(/^(?!\.\.?$)[^/%]+$/, 'A name cannot be empty, or hold / or %.');

const objectSchema = z.looseObject({
  apiVersion: z.string().regex(/^([a-z0-9][a-z0-9.-]*\/)?[a-z0-9]+$/, 'Write it like v1 or apps/v1.'),
  kind: z.string().min(1),
  metadata: z.looseObject({ name: segment, namespace: z.union([segment, z.literal('')]).nullish() }),
});

export type KubeObject = z.infer<typeof objectSchema>;

export interface Manifest {
  object: KubeObject;
  /** Its file and line. */
  place: string;
}

export interface LocatedManifest extends Manifest {
  /** The file and line of one of its keys. */
  placeOf(path: readonly PropertyKey[]): string;
}

export async function readManifests(path: string): Promise<Manifest[]> {
  return (await readLocatedManifests(path)).map(({ object, place }) => ({ object, place }));
}

/** Every object in a file, or in the YAML and JSON files directly in a folder, in the order of their names. */
export async function readLocatedManifests(path: string): Promise<LocatedManifest[]> {
  const names = (await stat(path)).isDirectory() ? await readdir(path) : undefined;
  const files = names
    ?.filter((name) => /^[^.].*\.(ya?ml|json)$/i.test(name))
    .sort()
    .map((name) => join(path, name)) ?? [path];
  const manifests = [];
  for (const file of files) manifests.push(parseManifests(file, await readText(file)));
  return manifests.flat();
}

export function describeObject({ kind, metadata: { name, namespace } }: KubeObject): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

/** `DaemonSet.apps`, or `Pod` in the core group. A custom resource may share a built-in one's bare kind. */
export function groupKindOf({ apiVersion, kind }: KubeObject): string {
  return [kind, ...apiVersion.split('/').slice(0, -1)].join('.');
}

export function manifestError({ object, place }: Manifest, message: string, hint?: string): NodebenchError {
  return new NodebenchError('input', `${place}: ${describeObject(object)} ${message}`, { hint });
}

/** Checks the part of an object that is read here. The API server checks the rest. */
export function checked<Shape extends z.ZodType>(
  schema: Shape,
  data: unknown,
  place: string,
): z.output<Shape> {
  const result = schema.safeParse(data, { reportInput: true });
  if (result.success) return result.data;
  const { message, hint } = describeIssue(result.error.issues[0]!, schema);
  throw new NodebenchError('input', `${place}: ${message}`, { hint });
}

async function readText(path: string): Promise<string> {
  try {
    if ((await stat(path)).size > MAX_MANIFEST_BYTES)
      throw new Error(`it is larger than the limit of ${MAX_MANIFEST_BYTES / MEBIBYTE} MiB`);
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path));
  } catch (cause) {
    const reason = hasErrno(cause, 'ERR_ENCODING_INVALID_ENCODED_DATA')
      ? 'it is not UTF-8 text'
      : messageOf(cause);
    throw new NodebenchError('input', `Cannot read ${path}: ${reason}.`, { cause });
  }
}

function parseManifests(path: string, text: string): LocatedManifest[] {
  const documents = new YamlDocuments(path, text, {
    maxNesting: MAX_NESTING,
    customTags: (tags) => [...OLDER_SCALARS, ...tags],
  });
  return documents.all.flatMap((document) => {
    const place = documents.placeOf(document.contents?.range[0]);
    // Through JSON, as it will be sent, which parts what aliases share.
    const data: unknown = JSON.parse(JSON.stringify(documents.dataOf(document)));
    return objectsIn(data, place, []).map(({ object, at }) => ({
      object,
      place,
      placeOf: (key: readonly PropertyKey[]) => documents.placeOf(offsetOf(document, [...at, ...key])),
    }));
  });
}

function objectsIn(
  data: unknown,
  place: string,
  at: PropertyKey[],
): { object: KubeObject; at: PropertyKey[] }[] {
  if (data === null) return [];
  if (!isRecord(data) || data.kind === undefined || data.kind === 'Kustomization') {
    throw new NodebenchError('input', `${place}: this is not a Kubernetes object.`, {
      hint: 'Each needs apiVersion, kind and metadata.name. Render a chart or a kustomization to a file first.',
    });
  }
  if (typeof data.kind === 'string' && data.kind.endsWith('List') && Array.isArray(data.items))
    return data.items.flatMap((item, index) => objectsIn(item, place, [...at, 'items', index]));
  const { status: _, ...object } = checked(objectSchema, data, place);
  // What `kubectl get` adds belongs to the cluster that it was read from.
  for (const key of ['uid', 'resourceVersion', 'creationTimestamp', 'generation', 'managedFields'])
    delete object.metadata[key];
  return [{ object, at }];
}
