import { resolve } from 'node:path';
import { Command } from 'commander';
import { interruptSignal } from './interrupt.js';
import { loadJobWithFlags, providerOption, targetOption } from './job-options.js';
import { printData, printNote } from './output.js';
import { ProgressPrinter } from './progress.js';

interface UpFlags {
  provider?: string;
  target?: string;
  variant?: string;
  kubeconfig: string;
}

export function upCommand(): Command {
  return new Command('up')
    .description("Hold a node open for kubectl, with a job's settings and images.")
    .argument('[job]', 'a job file, or the name of a built-in job', 'quick')
    .addOption(providerOption())
    .addOption(targetOption())
    .option('--variant <name>', 'the variant to run (default: the baseline)')
    .option(
      '--kubeconfig <file>',
      'where to write the kubeconfig; it is removed at the end',
      'nodebench.kubeconfig',
    )
    .addHelpText(
      'after',
      '\nExample:\n  nodebench up --variant static\n  kubectl --kubeconfig nodebench.kubeconfig get nodes',
    )
    .action(up);
}

async function up(jobName: string, { provider, target, variant, kubeconfig }: UpFlags): Promise<void> {
  const signal = interruptSignal();
  const job = await loadJobWithFlags(jobName, { provider, target });
  // Plain processes are no fallback for a cluster.
  if (job.spec.target.provider === 'auto') job.spec.target = { provider: 'local' };
  const { holdNode } = await import('../run/hold.js');
  const { NODE_NAME } = await import('../cluster/layout.js');
  const { shellQuote } = await import('../host/quote.js');
  const kubeconfigPath = resolve(kubeconfig);
  await holdNode(job, {
    variant,
    kubeconfigPath,
    signal,
    onEvent: new ProgressPrinter().onEvent,
    onReady(name) {
      // kind's cluster has a scheduler, and another name for its node.
      const advice =
        job.spec.target.provider === 'kind'
          ? ''
          : ` Give pods \`nodeName: ${NODE_NAME}\`, since it may have no scheduler.`;
      printNote(`The node is up under variant ${name}.${advice} Ctrl-C ends it.`);
      printData(`export KUBECONFIG=${shellQuote([kubeconfigPath])}`);
    },
  });
}
