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
  const converted = z.toJSONSchema(schema, {
    io: 'input',
    target: 'draft-7',
    // zod leaves out the default of a value that it transforms. Ours keep their text, so it is valid input.
    override({ zodSchema, jsonSchema: node }) {
      if (zodSchema instanceof z.ZodDefault) node.default ??= zodSchema.def.defaultValue;
    },
  });
  return `${JSON.stringify({ title, ...converted }, null, 2)}\n`;
}
