import { z } from 'zod';

export const cloudTargets = [
  z.strictObject({ provider: z.literal('gce') }),
  z.strictObject({ provider: z.literal('ec2') }),
] as const;
