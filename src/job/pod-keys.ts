import { z } from 'zod';
import { parseBytes } from '../base/quantity.js';
import { containerPathValue, durationValue, textValue } from './values.js';

const quantity = textValue.refine(
  (text) => parseBytes(text) !== undefined,
  'Write it like 500m, 2 or 256Mi.',
);
const resourceName = z
  .string()
  .regex(
    /^(cpu|memory|ephemeral-storage|hugepages-.+|.+\/.+)$/,
    'Use cpu, memory, or an extended resource like vendor.example/device.',
  );
const amounts = z.record(resourceName, quantity.nullable()).nullable().optional();
const requirements = { requests: amounts, limits: amounts };

const podPatch = z
  .record(z.string(), z.unknown())
  .optional()
  .describe("A patch of the measured pod's spec. Lists of named things merge by name, and null removes.");

/** Keys of a variant, and of the job for all variants. */
export const podKeys = {
  resources: z
    .strictObject(requirements)
    .optional()
    .describe("The measured container's requests and limits. null removes one."),
  pod: podPatch,
};

/** Keys that a workload.yaml defines and a job's workload entry may override. */
export const workloadPodKeys = {
  manifest: z
    .string()
    .min(1)
    .optional()
    .describe('A Pod, or anything with a pod template, and its ConfigMaps, Secrets and Services.'),
  container: z
    .string()
    .min(1)
    .optional()
    .describe(
      "The manifest's measured container. Default: the only one, or kubectl's default-container annotation.",
    ),
  resources: z
    .object(requirements)
    .catchall(textValue)
    .superRefine((given, context) => {
      for (const key of Object.keys(given).filter(
        (name) => !/^(requests|limits|.+\/.+|hugepages-.+)$/.test(name),
      )) {
        const message =
          'Write requests and limits, or name an extended resource, like vendor.example/device; use the keys cpus and memory for those.';
        context.addIssue({ code: 'custom', path: [key], message, input: given[key] });
      }
    })
    .optional()
    .describe('Requests and limits. An extended resource may stand alone, as both.'),
  pod: podPatch,
  port: z
    .int()
    .min(1)
    .max(65_535)
    .optional()
    .describe('A server is ready when it listens here, unless it has a readiness probe.'),
  duration: durationValue.optional().describe('How long to measure a program that does not end by itself.'),
  disk: containerPathValue
    .optional()
    .describe(
      "A folder of the container that starts empty, on the disk of the host's /var/tmp. If that is in memory, the trial is invalid.",
    ),
};

const path = z.string().min(1).optional();

export const imagesKey = z
  .record(
    z.string().min(1),
    z
      .strictObject({
        archive: path,
        rootfs: path,
        binary: path,
        files: z.record(containerPathValue, z.string()).optional(),
      })
      .refine(
        ({ archive, rootfs, binary, files }) => archive ?? rootfs ?? binary ?? files,
        'Give it an archive, rootfs or binary.',
      ),
  )
  .optional()
  .describe(
    'By image name, an `archive`, `rootfs` or `binary` to use instead of pulling it, with any `files` on top.',
  );

export type PodPatches = z.infer<z.ZodObject<typeof podKeys>>;
