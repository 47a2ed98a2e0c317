import { z } from 'zod';
import { outputFields } from './output-rules.js';
import { workloadPodKeys } from './pod-keys.js';
import { containerFields, nameValue, textValue } from './values.js';
import { objectFields } from './workload-objects.js';

/** How a workload, a neighbour or a load is written. */
export const workloadChoiceSchema = z.strictObject({
  name: nameValue.optional().describe('A built-in workload, unless the entry says where the program is.'),
  path: z.string().min(1).optional().describe('A folder with a workload.yaml.'),
  params: z.record(z.string(), textValue).optional().describe("Values for the workload's parameters."),
  ...containerFields,
  ...workloadPodKeys,
  ...objectFields,
  ...outputFields,
});

/** Only the measured workload is a server, or is stopped by the clock. */
export const companionSchema = workloadChoiceSchema
  .omit({ port: true, duration: true })
  .meta({ id: 'companion' });

export const loadKey = companionSchema
  .optional()
  .describe(
    "A second workload that drives this one, and ends the trial. {{server}} is the server's address.",
  );

export type WorkloadChoice = z.infer<typeof workloadChoiceSchema>;
