import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { formatDuration, parseDurationMs } from '../base/duration.js';
import { NodebenchError } from '../base/errors.js';
import { shellQuote } from '../host/quote.js';
import { detailsOption } from './compare.js';
import { interruptSignal } from './interrupt.js';
import {
  addJobOptions,
  jobArguments,
  loadJobOrFleetWithFlags,
  namesResults,
  type JobFlags,
} from './job-options.js';
import { printNote } from './output.js';
import { ProgressPrinter } from './progress.js';

// Kept back from --timeout, to stop the node and write the report.
const WIND_DOWN = { share: 0.25, maxMs: 60_000 };

interface RunFlags extends JobFlags {
  out?: string;
  resume?: boolean;
  timeout?: number;
  details?: boolean;
}

export function runCommand(): Command {
  return addJobOptions(new Command('run').description('Run a job, and compare its variants.'))
    .option(
      '--out <dir>',
      'the folder for the result set (default: $ARTIFACTS, else a new one under results/)',
    )
    .option('--resume', 'finish a broken run')
    .option('--timeout <duration>', 'end within this time, leaving a readable result', parseTimeout)
    .addOption(detailsOption())
    .addHelpText(
      'after',
      `
Examples:
  nodebench run quick
  nodebench run job.yaml --out results/today --resume
  nodebench run results/example
  nodebench run release-regression --variant old:kubernetes=1.33 --variant new:kubernetes=1.34
  nodebench run release-regression --variant stock --variant patched:kubeletBinary=_output/bin/kubelet`,
    )
    .action(run);
}

async function run(jobName: string, flags: RunFlags): Promise<void> {
  const signal = AbortSignal.any([interruptSignal(), ...(flags.timeout ? [timeLimit(flags.timeout)] : [])]);
  const job = await loadJobOrFleetWithFlags(jobName, flags);
  const resumesItself = flags.resume && (await namesResults(jobName));
  const options = {
    out: flags.out ?? (resumesItself ? jobName : process.env.ARTIFACTS || undefined),
    resume: flags.resume,
    command: ['run', ...jobArguments(jobName, flags)],
    signal,
  };
  if ('targets' in job) return (await import('./fleet.js')).runOnTargets(job, options);
  const { requireValidTrial, runJob } = await import('../run/run.js');
  const progress = new ProgressPrinter();
  const set = await runJob(job, { ...options, onEvent: progress.onEvent }).finally(() => progress.clear());

  const { compareVariants } = await import('../analysis/compare.js');
  const { printComparison } = await import('./print-blocks.js');
  const { REPORT_FILE } = await import('../run/artefacts.js');
  printNote(`Report: ${join(set.directory, REPORT_FILE)}`);
  if (job.repeats && job.repeats !== set.directory)
    printNote(
      `Against the run that it repeats: ${shellQuote(['nodebench', 'compare', job.repeats, set.directory])}`,
    );
  printComparison(compareVariants(set), flags);
  requireValidTrial(set);
}

function timeLimit(timeoutMs: number): AbortSignal {
  const controller = new AbortController();
  const reason = new NodebenchError(
    'run',
    `Stopped to stay within the time limit of ${formatDuration(timeoutMs)}.`,
  );
  const workMs = timeoutMs - Math.min(WIND_DOWN.maxMs, timeoutMs * WIND_DOWN.share) - performance.now();
  setTimeout(() => controller.abort(reason), Math.max(0, workMs)).unref();
  return controller.signal;
}

function parseTimeout(text: string): number {
  const ms = parseDurationMs(text);
  if (ms && ms < 2 ** 31) return ms;
  throw new InvalidArgumentError('Give a duration like 50m or 1h30m, up to 596h.');
}
