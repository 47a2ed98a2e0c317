import { z } from 'zod';
import { durationValue, nameValue } from './values.js';

const pathValue = z.string().min(1);

export const manifestsValue = z
  .union([pathValue, z.array(pathValue).min(1)], 'Write a path, or a list of paths.')
  .describe('YAML or JSON files, or folders of them without their subfolders.');

// Text only: as a number, version 1.10 would become 1.1.
export const addonVersionValue = z
  .union([z.string(), z.int().transform(String)], 'Put it in quotes.')
  .refine((version) => /^\w[\w.+-]{0,62}$/.test(version), 'Use up to 63 letters, digits and . _ + -.');

const addonSchema = z.strictObject({
  name: nameValue.describe('Its name in results.'),
  manifests: manifestsValue.optional(),
  channel: pathValue
    .optional()
    .describe('A file that lists its versions, and the releases that each supports.'),
  version: addonVersionValue
    .optional()
    .describe("Pins one of the channel's versions, or labels the manifests."),
  images: z
    .array(z.string().min(1))
    .optional()
    .describe('Images that it uses and its pod templates do not name.'),
  advertises: z
    .array(z.string().regex(/^.+\/.+$/, 'Name an extended resource, like vendor.example/device.'))
    .optional()
    .describe(
      'Extended resources that the node must offer before it counts as ready. Give it for a device plugin, whose pod is ready before its devices.',
    ),
  timeout: durationValue.optional().describe('For it to become ready. Default: timeouts.pod.'),
});

export type AddonEntry = z.infer<typeof addonSchema>;

const addonsValue = z.array(addonSchema).max(32).optional();

export const jobAddonFields = {
  addons: addonsValue.describe('What must be on the node in every variant. Up to 32.'),
  addonImages: z
    .strictObject({
      mirrors: z
        .record(z.string().min(1), z.string().min(1))
        .optional()
        .describe('Where to pull from instead, by registry or repository prefix. The longest match wins.'),
      archives: z
        .record(z.string().min(1), pathValue)
        .optional()
        .describe('Image archives, by image name. They win over mirrors.'),
    })
    .optional(),
};

export const variantAddonFields = {
  addons: addonsValue.describe("Added to the job's. An entry with the name of one of those amends it."),
};

/** Lets a job without add-ons skip loading their code. */
export function usesAddons(spec: {
  addons?: AddonEntry[] | undefined;
  variants: readonly { addons?: AddonEntry[] | undefined }[];
}): boolean {
  return [spec, ...spec.variants].some(({ addons }) => addons?.length);
}
