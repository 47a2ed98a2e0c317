import { z } from 'zod';
import { containerFields, durationValue, memoryValue, nameValue, textValue } from '../job/values.js';
import { objectFields } from '../job/workload-objects.js';
import { STANDARD_METRICS } from '../result/standard-metrics.js';

const patternValue = z.string().refine(isPattern, 'Write a valid regular expression.');

const sizeFields = {
  memory: memoryValue.optional(),
  seconds: z.number().positive().optional().describe('Rough run time on one CPU, for estimates.'),
  timeout: durationValue.optional(),
};

const paramSchema = z.strictObject({
  description: z.string().optional(),
  type: z
    .enum(['integer', 'number', 'folder'])
    .optional()
    .describe('Default: text. A folder of the user is copied in, with .gz files unpacked.'),
  min: z.number().optional(),
  max: z.number().optional(),
  default: textValue.optional(),
  choices: z.record(z.string(), z.strictObject(sizeFields)).optional(),
});

const metricSchema = z.strictObject({
  unit: z.string().min(1),
  better: z.enum(['lower', 'higher']).default('lower'),
  field: z.string().optional().describe("Its field in a JSON line. Default: the metric's name."),
  pattern: patternValue
    .refine(
      (source) => !isPattern(source) || hasGroup(source),
      'Put brackets around the number, like `took ([0-9.]+) s`.',
    )
    .optional()
    .describe('A regular expression whose first group is the number.'),
  optional: z.boolean().optional().describe('A trial without it stays valid.'),
});

const metricName = z
  .string()
  .regex(/^[a-z][a-z0-9_]*$/, 'Use lower-case letters, digits and _, ending in the unit: time_s.')
  .refine(
    (name) => !Object.hasOwn(STANDARD_METRICS, name),
    'nodebench measures a metric of this name itself; choose another.',
  );

const buildSchema = z.strictObject({
  sources: z.array(z.string()).min(1),
  flags: z.array(z.string()).default([]),
  libraries: z.array(z.string()).default([]),
});

export const definitionSchema = z.strictObject({
  $schema: z.string().optional(),
  apiVersion: z.literal('nodebench/v1').default('nodebench/v1'),
  name: nameValue,
  description: z.string().optional(),
  build: buildSchema.optional().describe('C sources, compiled to one static program.'),
  driver: z.literal('pod-starts').optional().describe('Times the start of idle pods instead of a program.'),
  ...containerFields,
  ...objectFields,
  ...sizeFields,
  params: z.record(z.string(), paramSchema).default({}),
  metrics: z.record(metricName, metricSchema).default({}),
  primary: z.string().optional().describe('The metric that gates. Default: the first, else wall_s.'),
  check: z
    .strictObject({
      field: z.string().optional().describe('A JSON field that must be true.'),
      pattern: patternValue.optional().describe('A regular expression that the output must match.'),
    })
    .refine(({ field, pattern }) => field ?? pattern, 'Give it a field or a pattern.')
    .optional(),
});

export type Definition = z.infer<typeof definitionSchema>;
export type BuildRecipe = z.infer<typeof buildSchema>;

/** With an empty alternative any pattern matches, and the match has a slot for each group. */
function hasGroup(source: string): boolean {
  return new RegExp(`${source}|`).exec('')!.length > 1;
}

function isPattern(source: string): boolean {
  try {
    return new RegExp(source) instanceof RegExp;
  } catch {
    return false;
  }
}
