import { parse } from 'smol-toml';
import { z } from 'zod';
import { formatCpuList } from '../base/cpuset.js';
import { digestOf } from '../base/digest.js';
import { packagePath } from '../base/package.js';
import { isRecord, mapValues } from '../base/record.js';
import { hideSecrets } from '../base/secrets.js';
import type { KubeObject } from '../job/manifests.js';
import type { Experiment } from './experiment.js';
import type { ImageSource } from './image-recipe.js';

const MAX_VALUE_LENGTH = 200;

const data = z.record(z.string(), z.unknown());

const podSchema = z.looseObject({
  name: z.string(),
  role: z.string(),
  spec: data,
  probed: z.record(z.string(), z.looseObject({ exclusiveCpus: z.number() })),
  program: z
    .looseObject({ container: z.string(), threads: z.union([z.number(), z.string()]).optional() })
    .optional(),
});

/** Loose, so that what a later release adds is kept. */
export const storedExperimentSchema = z.looseObject({
  variants: z.array(z.looseObject({ name: z.string(), node: data, sharedPool: z.string() })),
  cases: z.array(
    z.looseObject({
      workload: z.string(),
      scenario: z.string(),
      driver: data,
      plans: z.record(z.string(), z.object({ objects: z.array(data), pods: z.array(podSchema) })),
    }),
  ),
  images: z.record(z.string(), z.looseObject({ digest: z.string().optional() })),
});

export type StoredExperiment = z.infer<typeof storedExperimentSchema>;
export type StoredPod = z.infer<typeof podSchema>;

/** The experiment as results hold it: add-ons and long values stand as digests, and the machine is apart. */
export function storedForm(
  experiment: Experiment,
  imageDigests: Record<string, string> = {},
): StoredExperiment {
  const stored = {
    ...experiment,
    reservedCpus: formatCpuList(experiment.reservedCpus),
    variants: experiment.variants.map(({ name, node, sharedPool, reservedCpus }) => ({
      name,
      node: {
        ...node,
        // As keys, so that a difference names the setting.
        runtime: {
          ...node.runtime,
          config: node.runtime.config && { ...parse(node.runtime.config), version: undefined },
        },
        addons: node.addons?.addons.map(({ name: addon, version, manifests, images }) => ({
          name: addon,
          version,
          digest: digestOf(
            JSON.stringify([
              hideSecrets(manifests.map(({ object }) => object)),
              images.map((image) => image.name),
            ]),
          ),
        })),
      },
      sharedPool: formatCpuList(sharedPool),
      reservedCpus: formatCpuList(reservedCpus),
    })),
    cases: experiment.cases.map((each) => ({
      ...each,
      plans: mapValues(each.plans, ({ objects, pods }) => ({ objects: objects.map(withDigests), pods })),
    })),
    images: mapValues(experiment.images, (recipe, name) => ({
      ...recipe,
      source: withoutInstallFolder(recipe.source),
      digest: imageDigests[name],
    })),
  };
  return JSON.parse(JSON.stringify(stored)) as StoredExperiment;
}

/** Results get published, and where nodebench is installed says nothing about them. */
function withoutInstallFolder(source: ImageSource): ImageSource {
  const installed = packagePath('');
  return source.kind === 'build' && source.folder.startsWith(installed)
    ? { ...source, folder: source.folder.slice(installed.length) }
    : source;
}

/** A configuration file may hold a password under any name, so only single short lines are kept. */
function withDigests(object: KubeObject): KubeObject {
  if (object.kind !== 'ConfigMap') return object;
  const brief = (value: unknown): string =>
    String(value).length > MAX_VALUE_LENGTH || /\s/.test(String(value))
      ? digestOf(String(value))
      : String(value);
  const blocks = ['data', 'binaryData'].flatMap((key) =>
    isRecord(object[key]) ? [[key, mapValues(object[key], brief)] as const] : [],
  );
  return { ...object, ...Object.fromEntries(blocks) };
}
