import { z } from 'zod';
import { parseDurationMs } from '../base/duration.js';
import { parsePercent } from '../base/percent.js';
import { parseBytes, parseMillicores } from '../base/quantity.js';

// The values that job and workload files share. Each keeps the text as written, so a stored job reads back.

// A longer timer overflows and fires at once.
const MAX_DURATION_MS = 2 ** 31 - 1;

/** YAML turns unquoted `1` and `true` into other types where people mean text. */
export const textValue = z
  .union([z.string(), z.number(), z.boolean()], 'Write a single value.')
  .transform(String);

export const nameValue = textValue.refine(
  (name) => /^[A-Za-z0-9][\w.+-]{0,62}$/.test(name),
  'Use up to 63 letters, digits and . _ + -, starting with a letter or digit.',
);

export const cpusValue = textValue.refine(
  (quantity) => (parseMillicores(quantity) ?? 0) >= 10,
  'Write CPUs like 2, 0.5 or 1500m, and at least 10m.',
);

export const memoryValue = textValue.refine(
  (quantity) => (parseBytes(quantity) ?? 0) >= 8 * 2 ** 20,
  'Write memory like 256Mi or 2Gi, and at least 8Mi.',
);

export const durationValue = textValue.refine((duration) => {
  const ms = parseDurationMs(duration) ?? 0;
  return ms > 0 && ms <= MAX_DURATION_MS;
}, 'Write a duration like 90s or 1h30m, up to 596h.');

export const percentValue = textValue.refine(
  (percent) => parsePercent(percent) !== undefined,
  'Write a percentage with its sign, like 2%.',
);

export const versionValue = textValue
  .transform((version) => version.replace(/^v/, ''))
  .refine(
    (version) => /^1\.\d+(\.\d+(-[\w.]+)?)?$/.test(version),
    'Write a release like 1.34.3, or 1.34 for its newest patch.',
  );

export const threadsValue = z.union(
  [z.int().min(1).max(4096), z.literal('auto')],
  'Write a number of threads, or auto to let the workload choose.',
);

export const envValue = z.record(
  z.string().regex(/^[A-Za-z_][\w.]*$/, 'Use letters, digits and _.'),
  textValue,
);

export const containerPathValue = z
  .string()
  .regex(/^(\/(?!\.\.?(\/|$))[^/]+)+$/, 'Use an absolute path in the container.');

export const scenarioValue = z.enum(['alone', 'aggressor', 'memory-aggressor', 'colocated']);
export type Scenario = z.infer<typeof scenarioValue>;

/** Keys that a workload.yaml defines and a job's workload entry may override. */
export const containerFields = {
  image: z.string().min(1).optional().describe('A registry image, by tag or digest.'),
  archive: z
    .string()
    .min(1)
    .optional()
    .describe('One image from docker save, or an OCI layout in a tar, gzipped or not.'),
  rootfs: z.string().min(1).optional().describe('A folder holding a root file system. It needs a `command`.'),
  binary: z
    .string()
    .min(1)
    .optional()
    .describe('A 64-bit Linux program. A dynamically linked one comes with its libraries.'),
  command: z.array(textValue).min(1).optional().describe("Replaces the image's entry point."),
  args: z.array(textValue).optional().describe("Replaces the image's arguments. $(NAME) stays text."),
  env: envValue.optional().describe("Variables. A job's are added to the workload's."),
  files: z
    .record(containerPathValue, z.string())
    .optional()
    .describe('Files or folders to add, by their path in the container.'),
  cpus: cpusValue.optional().describe('Request and limit. Default: half the node, in whole cores.'),
  memory: memoryValue.optional().describe('Request and limit. Default: 512Mi.'),
  threads: threadsValue
    .optional()
    .describe(
      'Sets OMP_NUM_THREADS, MKL_NUM_THREADS, OPENBLAS_NUM_THREADS and GOMAXPROCS; auto sets none. Default: its CPUs, rounded up.',
    ),
  timeout: durationValue.optional().describe('After this the trial fails. Default: 10m.'),
};
