import { statSync } from 'node:fs';
import { messageOf, NodebenchError } from '../base/errors.js';
import { mapValues } from '../base/record.js';
import { pathFrom } from '../job/load.js';
import type { KeyPath, YamlFile } from '../job/yaml-file.js';
import { programArchitecture } from './binary.js';
import type { KubeletDriver } from '../experiment/drivers.js';
import type { ImageSource } from '../experiment/image-recipe.js';
import type { Definition } from './definition.js';
import { parseReference } from './image/reference.js';
import type { ManifestChoice, PodTemplate } from './manifest.js';

const PATH_SOURCES = ['archive', 'rootfs', 'binary'] as const;
type PathSource = (typeof PATH_SOURCES)[number];

export type Source =
  | ImageSource
  | { kind: 'driver'; driver: KubeletDriver['kind'] }
  | { kind: 'manifest'; template: PodTemplate };

/** A manifest is read only once the objects that the job gives its pod are known. */
type NamedSource = Exclude<Source, { kind: 'manifest' }> | { kind: 'manifest'; path: string };

/** What these keys of a file say to run, checked as far as it can be without knowing the node. */
export async function sourceIn(
  fields: Pick<Definition, 'build' | 'driver' | 'image' | 'manifest' | PathSource>,
  file: YamlFile,
  path: KeyPath,
): Promise<NamedSource | undefined> {
  const { build, driver, image } = fields;
  const keys = (['build', 'driver', 'image', 'manifest', ...PATH_SOURCES] as const).filter(
    (key) => fields[key],
  );
  if (keys.length > 1)
    throw file.errorAt(path, `${keys.join(' and ')} each say what to run.`, 'Keep one of them.');
  if (driver) return { kind: 'driver', driver };
  if (fields.manifest)
    return { kind: 'manifest', path: existingPath(file, [...path, 'manifest'], fields.manifest) };
  if (build) {
    build.sources.forEach((name, index) =>
      existingPath(file, [...path, 'build', 'sources', index], name, 'file'),
    );
    return { kind: 'build', folder: pathFrom(file, '.'), recipe: build };
  }
  if (image) {
    await located(file, [...path, 'image'], async () => parseReference(image));
    return { kind: 'image', reference: image };
  }
  const kind = PATH_SOURCES.find((key) => fields[key]);
  if (!kind) return undefined;
  const found = existingPath(file, [...path, kind], fields[kind]!, kind === 'rootfs' ? 'folder' : 'file');
  if (kind === 'binary') await located(file, [...path, kind], () => programArchitecture(found));
  return { kind, path: found };
}

export async function manifestIn(
  source: NamedSource,
  { name, container, files }: Pick<Partial<Definition>, 'name' | 'container' | 'files'>,
  objects: readonly { kind: string; name: string; values: object }[],
  refuse: ManifestChoice['refuse'],
): Promise<Source> {
  if (source.kind !== 'manifest') {
    if (container)
      throw refuse(
        'container',
        'container chooses among those of a manifest, and this workload has none.',
        'Remove it.',
      );
    return source;
  }
  if (files)
    throw refuse(
      'files',
      "a manifest's pod may have several images.",
      "Put `files` under its image in the job's `images`.",
    );
  const given = objects.map(({ kind, name: object, values }) => ({
    kind,
    name: object,
    keys: Object.keys(values),
  }));
  const { readPodTemplate } = await import('./manifest.js');
  return {
    kind: 'manifest',
    template: await readPodTemplate(source.path, { name, container, given, refuse }),
  };
}

/** Local paths, by their paths in the container. */
export function filesIn(
  { files = {} }: Pick<Definition, 'files'>,
  file: YamlFile,
  path: KeyPath,
): Record<string, string> {
  return mapValues(files, (source, target) => existingPath(file, [...path, 'files', target], source));
}

export function existingPath(file: YamlFile, path: KeyPath, given: string, type?: 'file' | 'folder'): string {
  const absolute = pathFrom(file, given);
  const found = typeAt(absolute);
  if (!found) throw file.errorAt(path, `${absolute} does not exist.`, 'Paths are relative to this file.');
  if (type && found !== type) throw file.errorAt(path, `${absolute} is not a ${type}.`);
  return absolute;
}

function typeAt(path: string): 'file' | 'folder' | undefined {
  try {
    return statSync(path).isDirectory() ? 'folder' : 'file';
  } catch {
    return undefined;
  }
}

/** Gives a check's complaint the line that it is about. */
async function located(file: YamlFile, path: KeyPath, check: () => Promise<unknown>): Promise<void> {
  await check().catch((error: unknown) => {
    throw file.errorAt(path, messageOf(error), error instanceof NodebenchError ? error.hint : undefined);
  });
}
