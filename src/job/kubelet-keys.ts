import { z } from 'zod';
import { envValue, textValue } from './values.js';

/** What a variant, or the job for all of them, can say of its kubelet beside `kubelet`. */
export const kubeletKeys = {
  kubeletFile: z
    .string()
    .min(1)
    .optional()
    .describe(
      'A KubeletConfiguration in YAML or JSON, the output of /configz, or an OpenShift KubeletConfig.',
    ),
  kubeletDropIns: z
    .string()
    .min(1)
    .optional()
    .describe('A folder of up to 100 files, whose .conf files are read in order of name.'),
  kubeletArgs: z
    .array(textValue)
    .max(256)
    .optional()
    .describe("The kubelet's flags. One replaces its whole field, but --feature-gates merges."),
  kubeletEnv: envValue.optional().describe("Added to the kubelet's environment."),
};

export type KubeletKeys = z.infer<z.ZodObject<typeof kubeletKeys>> & { kubelet: Record<string, unknown> };

export const KUBELET_KEYS = Object.keys(kubeletKeys) as (keyof typeof kubeletKeys)[];
