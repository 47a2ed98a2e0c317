import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { digestOf } from '../base/digest.js';
import { messageOf } from '../base/errors.js';
import { MEBIBYTE } from '../base/quantity.js';
import { mapValues } from '../base/record.js';
import { envValue } from '../job/values.js';
import type { ObjectFields, ValueSource } from '../job/workload-objects.js';
import type { KeyPath, YamlFile } from '../job/yaml-file.js';
import { existingPath } from './source.js';

// The most that the API server stores in one object.
const MAX_OBJECT_BYTES = MEBIBYTE;
const KINDS = { configMaps: 'ConfigMap', secrets: 'Secret' } as const;

/** A ConfigMap or Secret that travels with a workload. */
export interface WorkloadObject {
  kind: 'ConfigMap' | 'Secret';
  name: string;
  /** Without it, each key is an environment variable. */
  mountPath: string | undefined;
  values: Record<string, Buffer>;
}

interface ObjectSpec {
  mountPath?: string | undefined;
  data: Record<string, ValueSource>;
}

/** Keys of a file, and where in it they stand. */
export interface ObjectListing {
  fields: ObjectFields;
  file: YamlFile;
  path: KeyPath;
}

/** Reads every value now, so that a missing one is found before a node starts. Later listings win by name. */
export function readObjects(listings: readonly ObjectListing[]): WorkloadObject[] {
  return (['configMaps', 'secrets'] as const).flatMap((key) => {
    const byName = new Map(
      listings.flatMap(({ fields, file, path }) =>
        Object.entries<ObjectSpec>(fields[key] ?? {}).map(
          ([name, spec]) => [name, { spec, file, path }] as const,
        ),
      ),
    );
    return [...byName].map(([name, { spec, file, path }]) => {
      const values = readValues(spec, file, [...path, key, name, 'data']);
      return { kind: KINDS[key], name, mountPath: spec.mountPath, values };
    });
  });
}

/** Settings are part of the work. Of a Secret only the keys count here; the stored experiment marks its values. */
export function digestWithObjects(
  digest: string | undefined,
  objects: readonly WorkloadObject[],
): string | undefined {
  if (digest === undefined || objects.length === 0) return digest;
  const contents = objects.map((object) => [
    object.kind,
    object.mountPath,
    mapValues(object.values, (value) => (object.kind === 'Secret' ? '' : digestOf(value))),
  ]);
  return digestOf(JSON.stringify([digest, contents]));
}

function readValues({ mountPath, data }: ObjectSpec, file: YamlFile, path: KeyPath): Record<string, Buffer> {
  let totalBytes = 0;
  return mapValues(data, (source, key) => {
    const at = [...path, key];
    const value = readValue(source, file, at);
    if ((totalBytes += value.length) > MAX_OBJECT_BYTES) throw tooLarge(file, at);
    if (mountPath !== undefined) return value;
    const hint = 'Add a mountPath, to get it as a file.';
    if (!envValue.keyType.safeParse(key).success)
      throw file.errorAt(at, `${key} is not a name for an environment variable.`, hint);
    if (!isUtf8(value) || value.includes(0))
      throw file.errorAt(at, `the value of ${key} is not UTF-8 text, which a variable needs.`, hint);
    // An editor's byte-order mark and last line break are no part of a token.
    const isFile = typeof source === 'object' && 'file' in source;
    return isFile ? Buffer.from(new TextDecoder().decode(value).replace(/\r?\n$/, '')) : value;
  });
}

function readValue(source: ValueSource, file: YamlFile, path: KeyPath): Buffer {
  if (typeof source === 'string') return Buffer.from(source);
  if ('env' in source) {
    const value = process.env[source.env];
    // CI systems set a secret that they lack to the empty text.
    if (value) return Buffer.from(value);
    throw file.errorAt(path, `the environment variable ${source.env} is empty or not set.`, 'Export it.');
  }
  const found = existingPath(file, path, source.file, 'file');
  if (statSync(found).size > MAX_OBJECT_BYTES) throw tooLarge(file, path);
  try {
    return readFileSync(found);
  } catch (error) {
    throw file.errorAt(path, `cannot read ${found}: ${messageOf(error)}`);
  }
}

function tooLarge(file: YamlFile, path: KeyPath): Error {
  return file.errorAt(
    path,
    'with this value the object is past the limit of 1 MiB.',
    'Split it, or put large files in the image with `files`.',
  );
}
