import { z } from 'zod';

export const kindTarget = z.strictObject({ provider: z.literal('kind') });
