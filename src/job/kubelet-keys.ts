import { z } from 'zod';
import { envValue, textValue } from './values.js';

/** What a variant, or the job for all of them, can say of its kubelet beside `kubelet`. */
export const kubeletKeys = {
  kubeletFile: z
    .string()
    .min(1)
    .optional()
    .describe('A KubeletConfiguration as found on a node. `kubelet` is merged over it.'),
  kubeletDropIns: z.string().min(1).optional().describe('A folder of .conf files, as for --config-dir.'),
  kubeletArgs: z
    .array(textValue)
    .max(256)
    .optional()
    .describe("The kubelet's flags. They win over its configuration."),
  kubeletEnv: envValue.optional().describe("Added to the kubelet's environment."),
};

export type KubeletKeys = z.infer<z.ZodObject<typeof kubeletKeys>> & { kubelet: Record<string, unknown> };

export const KUBELET_KEYS = Object.keys(kubeletKeys) as (keyof typeof kubeletKeys)[];
