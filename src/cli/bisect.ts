import { Command, Option } from 'commander';
import { NodebenchError } from '../base/errors.js';
import { printable } from '../base/printable.js';
import type { Kubelet } from '../run/bisect-kubelets.js';
import type { SearchResult } from '../run/bisect-search.js';
import type { BisectOptions, Step } from '../run/bisect.js';
import { thresholdOption } from './compare.js';
import { interruptSignal } from './interrupt.js';
import { addJobOptions, loadJobWithFlags, type JobFlags } from './job-options.js';
import { EXIT, printData, printNote } from './output.js';
import { ProgressPrinter } from './progress.js';

interface BisectFlags
  extends Omit<JobFlags, 'variant'>, Pick<BisectOptions, 'variant' | 'only' | 'threshold' | 'out'> {
  git?: boolean;
}

const EXIT_CODES = { none: EXIT.ok, found: EXIT.regression, ambiguous: EXIT.regression, unknown: EXIT.run };
// git takes every other code below 128 to mean "bad", our usual 2 and 3 included.
const GIT_EXIT_CODES = { good: 0, bad: 1, unknown: 125, abort: 128 };
const JUDGEMENTS = { good: 'good', bad: 'bad', unknown: 'cannot tell' };

const EXAMPLES = `
Examples:
  nodebench bisect release-regression 1.29 1.30 1.31 1.32 1.33 1.34 --only behaviour --rounds 2
  nodebench bisect job.yaml builds/monday builds/tuesday builds/friday --threshold 10%
  git bisect run sh -c 'make WHAT=cmd/kubelet || exit 125
    nodebench bisect release-regression ../good-kubelet _output/bin/kubelet --git'

Exit codes: 0 none is bad, 1 one is, 2 bad input, 3 cannot tell.
With --git: 0 good, 1 bad, 125 cannot tell, 128 bad input.`;

export function bisectCommand(): Command {
  const command = new Command('bisect').description(
    'Find the first kubelet that regresses or behaves differently.',
  );
  const shared = addJobOptions(new Command()).options.filter(({ long }) => long !== '--variant');
  for (const option of shared) command.addOption(option);
  return command
    .argument('<job>', 'a job file, or the name of a built-in job')
    .argument('<kubelets...>', 'releases or kubelet files, in order; the first is known to be good')
    .option('--variant <name>', 'the variant whose settings every kubelet gets (default: the last)')
    .addOption(
      new Option('--only <kind>', 'what makes a kubelet bad (default: either)').choices([
        'regression',
        'behaviour',
      ]),
    )
    .addOption(thresholdOption())
    .option('--out <dir>', "the folder for the steps' result sets (default: results/)")
    .option('--git', 'judge the second of two kubelets, with the exit codes of `git bisect run`')
    .configureOutput({
      outputError(text, write) {
        // Parsing may have stopped before it reached the flag.
        if (command.parent?.args.includes('--git')) process.exitCode = GIT_EXIT_CODES.abort;
        write(text);
      },
    })
    .addHelpText('after', EXAMPLES)
    .action(async (jobName: string, labels: string[], flags: BisectFlags) => {
      try {
        process.exitCode = await search(jobName, labels, flags);
      } catch (error) {
        if (flags.git) process.exitCode ??= GIT_EXIT_CODES.abort;
        throw error;
      }
    });
}

async function search(jobName: string, labels: string[], flags: BisectFlags): Promise<number> {
  if (flags.git && labels.length !== 2) {
    throw new NodebenchError('input', `--git takes two kubelets, and got ${labels.length}.`, {
      hint: 'Name a good one, then the build to judge.',
    });
  }
  const signal = interruptSignal();
  const { bisect, judgeBuild } = await import('../run/bisect.js');
  const { parseKubelets } = await import('../run/bisect-kubelets.js');
  const kubelets = parseKubelets(labels);
  const job = await loadJobWithFlags(jobName, { ...flags, variant: undefined });
  const progress = new ProgressPrinter();
  const options: BisectOptions = {
    ...flags,
    signal,
    onEvent: progress.onEvent,
    onStep(step) {
      progress.clear();
      printData(printable(describeStep(step)));
    },
  };
  if (flags.git)
    return GIT_EXIT_CODES[(await judgeBuild(job, kubelets[0]!, kubelets[1]!, options)).judgement];
  const result = await bisect(job, kubelets, options);
  printData(printable(`\n${describeResult(result)}`));
  if (result.outcome === 'ambiguous' || result.outcome === 'unknown')
    printNote('The reasons are above. Against noise, raise --rounds or --threshold.');
  return EXIT_CODES[result.outcome];
}

function describeStep({ good, tested, judgement, reasons, directory }: Step): string {
  const heading = `${titleOf(tested)} against ${titleOf(good)}: ${JUDGEMENTS[judgement]}`;
  return [heading, ...reasons, ...(directory ? [`Results: ${directory}`] : [])].join('\n  ');
}

/** Reasons use a file's name as a variant, so that stands beside its path. */
function titleOf({ label, name, kubeletBinary }: Kubelet): string {
  return kubeletBinary ? `${label} (${name})` : label;
}

function describeResult({ outcome, lastGood, suspects }: SearchResult<Kubelet>): string {
  const listed = suspects.map(({ label }) => label).join(', ');
  return {
    found: `The first bad kubelet is ${listed}. The last good one is ${lastGood.label}.`,
    ambiguous: `The first bad kubelet is one of ${listed}. The last good one is ${lastGood.label}.`,
    none: `No bad kubelet was found, up to ${lastGood.label}.`,
    unknown: `Cannot tell for ${listed}. The last good one is ${lastGood.label}.`,
  }[outcome];
}
