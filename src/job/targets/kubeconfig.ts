import { z } from 'zod';

export const kubeconfigTarget = z.strictObject({ provider: z.literal('kubeconfig') });
