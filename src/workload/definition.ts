import { z } from 'zod';
import { KUBELET_DRIVER_KINDS } from '../experiment/drivers.js';
import { outputFields } from '../job/output-rules.js';
import { workloadPodKeys } from '../job/pod-keys.js';
import { loadKey } from '../job/workload-choice.js';
import { containerFields, durationValue, memoryValue, nameValue, textValue } from '../job/values.js';
import { objectFields } from '../job/workload-objects.js';

const sizeFields = {
  memory: memoryValue.optional(),
  seconds: z.number().positive().optional().describe('Rough run time on one CPU, for estimates. Default: 5.'),
  timeout: durationValue.optional(),
};

const paramSchema = z.strictObject({
  description: z.string().optional(),
  type: z
    .enum(['integer', 'number', 'folder'])
    .optional()
    .describe('Default: text. A folder is copied to /data/NAME, with .gz files unpacked.'),
  min: z.number().optional(),
  max: z.number().optional(),
  default: textValue.optional().describe('Without one, any param but a folder is required.'),
  choices: z
    .record(z.string(), z.strictObject(sizeFields))
    .optional()
    .describe('The allowed values. Each may set `memory`, `seconds` and `timeout`.'),
});

const buildSchema = z.strictObject({
  sources: z.array(z.string()).min(1),
  flags: z.array(z.string()).default([]),
  libraries: z.array(z.string()).default([]),
});

export const definitionSchema = z.strictObject({
  $schema: z.string().optional(),
  apiVersion: z.literal('nodebench/v1').default('nodebench/v1'),
  name: nameValue.describe('Its name in results.'),
  description: z.string().optional(),
  build: buildSchema
    .optional()
    .describe('C `sources`, with any `flags` and `libraries`, compiled to one static program at /NAME.'),
  driver: z
    .enum(KUBELET_DRIVER_KINDS)
    .optional()
    .describe('Measures the kubelet with idle pods, instead of a program.'),
  ...containerFields,
  ...workloadPodKeys,
  load: loadKey,
  ...objectFields,
  seconds: sizeFields.seconds,
  params: z
    .record(z.string(), paramSchema)
    .default({})
    .describe('By name. {{name}} is replaced in `command`, `args` and `env`.'),
  ...outputFields,
  metrics: outputFields.metrics.unwrap().default({}).describe(outputFields.metrics.description!),
});

export type Definition = z.infer<typeof definitionSchema>;
