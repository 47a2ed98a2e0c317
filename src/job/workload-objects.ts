import { z } from 'zod';
import { isRecord } from '../base/record.js';
import { textValue } from './values.js';

const objectName = z
  .string()
  .regex(/^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$/, 'Use up to 40 lower-case letters, digits and -.');
const dataKey = z.string().regex(/^(?!\.$|\.\.)[\w.-]{1,253}$/, 'Use letters, digits and . _ -.');

const fromFile = z.strictObject({ file: z.string().min(1).describe('A file that holds the value.') });
const fromEnv = z.strictObject({ env: z.string().min(1).describe('A variable that holds the value.') });

const configValue = z.union([textValue, fromFile], 'Write the value itself, or { file: PATH }.');
// A value written here by mistake is swapped out first, since a complaint quotes what it found.
const secretValue = z.preprocess(
  (value) => (isRecord(value) ? value : '(hidden)'),
  z.union([fromFile, fromEnv], 'Write { file: PATH } or { env: NAME }: a job must not hold the value.'),
);

const mountPath = z
  .string()
  .regex(/^(\/(?!\.\.?(\/|$))[^/]+)+\/?$/, 'Use an absolute path in the container.')
  .optional()
  .describe('The folder in which each key is a file. Without it, each key is an environment variable.');

/** Keys of a workload.yaml, and of a job's workload entry, whose objects replace those of the same name. */
export const objectFields = {
  configMaps: z
    .record(objectName, z.strictObject({ mountPath, data: z.record(dataKey, configValue) }))
    .optional()
    .describe('ConfigMaps by name. Under `data`, each key has a value or `{ file }`.'),
  secrets: z
    .record(
      objectName,
      z.strictObject({
        mountPath,
        data: z.preprocess((data) => (isRecord(data) ? data : '(hidden)'), z.record(dataKey, secretValue)),
      }),
    )
    .optional()
    .describe('Secrets by name. Under `data`, each key has `{ file }` or `{ env }`.'),
};

export type ObjectFields = z.infer<z.ZodObject<typeof objectFields>>;
export type ValueSource = z.infer<typeof configValue> | z.infer<typeof secretValue>;
