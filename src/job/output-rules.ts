import { z } from 'zod';

const patternValue = z.string().refine(isPattern, 'Write a valid regular expression.');

const metricSchema = z.strictObject({
  unit: z.string().min(1).describe('Shown in reports.'),
  better: z
    .enum(['lower', 'higher'])
    .optional()
    .describe('Default: higher for a rate or a throughput, else lower.'),
  field: z
    .string()
    .optional()
    .describe("Its path in printed JSON, such as jobs[0].read.iops. Default: the metric's name."),
  pattern: patternValue
    .refine(
      (source) => !isPattern(source) || hasGroup(source),
      'Put brackets around the number, like `took ([0-9.]+) s`.',
    )
    .optional()
    .describe(
      'Instead, a JavaScript regular expression whose first group is the number. ^ and $ match at each line.',
    ),
  optional: z.boolean().optional().describe('A trial without it stays valid.'),
});

const metricName = z
  .string()
  .regex(/^[a-z][a-z0-9_]*$/, 'Use lower-case letters, digits and _, ending in the unit: time_s.');

/** How a program's output is read. */
export const outputFields = {
  metrics: z.record(metricName, metricSchema).optional().describe('By name, which should end in the unit.'),
  primary: z.string().optional().describe('The metric that gates. Default: the first, else wall_s.'),
  timed: z
    .array(z.string())
    .optional()
    .describe(
      'Times and rates that cover its whole timed part, whose ends it prints as the JSON fields timed_from_s and timed_until_s, on CLOCK_MONOTONIC. They can then be measured in slices.',
    ),
  check: z
    .strictObject({
      field: z.string().optional().describe('A JSON field that must be true.'),
      pattern: patternValue.optional().describe('A regular expression that the output must match.'),
    })
    .refine(({ field, pattern }) => field ?? pattern, 'Give it a field or a pattern.')
    .optional()
    .describe('What its output must show for the trial to be valid.'),
};

export interface OutputRules {
  metrics: Record<string, z.infer<typeof metricSchema>>;
  timed?: string[] | undefined;
  check?: z.infer<typeof outputFields.check>;
}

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
