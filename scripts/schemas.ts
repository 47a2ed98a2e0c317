import { z } from 'zod';
import { jobFileSchema } from '../src/job/schema.js';
import { definitionSchema } from '../src/workload/definition.js';

/** The texts that belong in schemas/, by file name. */
export function editorSchemas(): Record<string, string> {
  return {
    'job.schema.json': jsonSchema('nodebench job', jobFileSchema),
    'workload.schema.json': jsonSchema('nodebench workload', definitionSchema),
  };
}

// Draft 7 is the newest that every editor's YAML support reads.
function jsonSchema(title: string, schema: z.ZodType): string {
  return `${JSON.stringify({ title, ...z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }) }, null, 2)}\n`;
}
