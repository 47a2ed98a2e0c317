import { once } from 'node:events';
import { rm, writeFile } from 'node:fs/promises';
import { messageOf, NodebenchError } from '../base/errors.js';
import { suggest } from '../base/suggestion.js';
import type { Job } from '../job/load.js';
import { makePlan } from '../plan/plan.js';
import { proveConfig } from './config-proof.js';
import { reporterFor, type Observer } from './events.js';
import { gatherPlanInput, withBench } from './planning.js';

export interface HoldOptions extends Observer {
  /** Default: the baseline. */
  variant?: string | undefined;
  kubeconfigPath: string;
  onReady: (variant: string) => void;
}

/** Keeps a node running under one of the job's variants, until the signal aborts. */
export async function holdNode(job: Job, options: HoldOptions): Promise<void> {
  const reporter = reporterFor(options);
  // One node, which is never frozen.
  const input = await gatherPlanInput({ ...job, spec: { ...job.spec, interleave: 'rounds' } }, reporter);
  const names = makePlan(input).experiment.variants.map(({ name }) => name);
  const { variant: name = names[0]!, kubeconfigPath } = options;
  if (!names.includes(name))
    throw new NodebenchError('input', `The job has no variant ${name}.`, { hint: suggest(name, names) });

  await withBench(input, reporter, async ({ testbed, plan, signal }) => {
    const variant = plan.experiment.variants[names.indexOf(name)]!;
    const { cluster, facts } = await testbed.activate(variant, {
      signal,
      round: 1,
      saveLog: () => Promise.resolve(),
    });
    if (!cluster?.kubeconfig) {
      throw new NodebenchError(
        'input',
        `The ${plan.provider.name} provider has no cluster of its own to hold open.`,
        {
          hint: 'Use --provider local.',
        },
      );
    }
    proveConfig(name, variant.node.kubelet.config, facts.kubeletConfig ?? {});
    await writeKubeconfig(kubeconfigPath, cluster.kubeconfig);
    try {
      options.onReady(name);
      if (!signal.aborted) await once(signal, 'abort');
      if (!reporter.signal.aborted) throw signal.reason;
    } finally {
      await rm(kubeconfigPath, { force: true });
    }
  });
}

async function writeKubeconfig(path: string, text: string): Promise<void> {
  try {
    // Never over an existing file, which could be the key to a real cluster.
    await writeFile(path, text, { mode: 0o600, flag: 'wx' });
  } catch (cause) {
    throw new NodebenchError('input', `Cannot write the kubeconfig: ${messageOf(cause)}`, {
      hint: 'Give --kubeconfig a path that does not exist yet, or delete the file if a killed `nodebench up` left it.',
      cause,
    });
  }
}
