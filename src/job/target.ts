import { z } from 'zod';
import { cloudTargets } from './targets/cloud.js';
import { kindTarget } from './targets/kind.js';
import { kubeconfigTarget } from './targets/kubeconfig.js';
import { sshTarget } from './targets/ssh.js';

const thisMachine = z.strictObject({ provider: z.enum(['local', 'process', 'auto']).default('local') });

export const targetSchema = z.discriminatedUnion(
  'provider',
  [thisMachine, sshTarget, ...cloudTargets, kindTarget, kubeconfigTarget],
  {
    error: 'Use one of: local, ssh, gce, ec2, kind, kubeconfig, process, auto.',
  },
);

export type Target = z.infer<typeof targetSchema>;
