import { z } from 'zod';
import { textValue } from '../values.js';

export const kubeconfigTarget = z
  .strictObject({
    provider: z.literal('kubeconfig'),
    path: z.string().min(1).optional().describe('The kubeconfig file. $KUBECONFIG is never read.'),
    context: textValue
      .optional()
      .describe("A context in that file. The file's current one is never assumed."),
    inCluster: z
      .boolean()
      .optional()
      .describe("Uses the pod's service account, instead of path and context."),
    namespace: textValue
      .refine(
        (name) => /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(name),
        'Use up to 63 lower-case letters, digits and -.',
      )
      .optional()
      .describe('An existing namespace to work in. Default: a new one, deleted at the end.'),
    baseImage: z
      .string()
      .min(1)
      .optional()
      .describe(
        "Carries built programs, and is the idle pods' image, so it must keep running. Default: the node's pause image, else registry.k8s.io/pause:3.10.",
      ),
  })
  .refine(({ inCluster, path }) => inCluster || path, {
    error:
      'Name the cluster with `path` and `context`, or set `inCluster: true`; no default cluster is assumed.',
  })
  .refine(({ inCluster, path, context }) => !inCluster || (!path && !context), {
    path: ['inCluster'],
    error: 'Use it instead of `path` and `context`, not beside them.',
  });

export type KubeconfigTarget = z.infer<typeof kubeconfigTarget>;
