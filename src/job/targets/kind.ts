import { z } from 'zod';
import { EXPERIMENTAL } from './experimental.js';

export const kindTarget = z.strictObject({
  provider: z.literal('kind').describe(EXPERIMENTAL),
  image: z
    .string()
    .min(1)
    .optional()
    .describe("The node image. Default: kindest/node at the newest variant's version."),
  buildImage: z
    .string()
    .min(1)
    .optional()
    .describe('An image with cc, for a machine that cannot build Linux programs. Default: gcc:14.'),
});

export type KindTarget = z.infer<typeof kindTarget>;
