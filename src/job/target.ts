import { z } from 'zod';
import { cloudTargets } from './targets/cloud.js';
import { kindTarget } from './targets/kind.js';
import { kubeconfigTarget } from './targets/kubeconfig.js';
import { sshTarget } from './targets/ssh.js';

const thisMachine = z.strictObject({ provider: z.enum(['local', 'process', 'auto']).default('local') });

const KINDS = [thisMachine, sshTarget, ...cloudTargets, kindTarget, kubeconfigTarget] as const;
const UNKNOWN_PROVIDER = { error: 'Use one of: local, ssh, gce, ec2, kind, kubeconfig, process, auto.' };

export const targetSchema = z.discriminatedUnion('provider', KINDS, UNKNOWN_PROVIDER);

/** Any target, with more keys beside its own. */
export function targetWith<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<Target & z.infer<z.ZodObject<Shape>>> {
  const kinds = KINDS.map((kind: z.ZodObject) => kind.safeExtend<z.ZodRawShape>(shape as never));
  return z.discriminatedUnion('provider', kinds as [z.ZodObject], UNKNOWN_PROVIDER) as never;
}

export type Target = z.infer<typeof targetSchema>;
