import { z } from 'zod';

export const PROVIDER_NAMES = ['local', 'process', 'auto'] as const;

export const targetSchema = z.strictObject({ provider: z.enum(PROVIDER_NAMES).default('local') });

export type Target = z.infer<typeof targetSchema>;
