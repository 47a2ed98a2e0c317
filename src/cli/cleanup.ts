import { Command } from 'commander';
import { messageOf, NodebenchError } from '../base/errors.js';
import { printable } from '../base/printable.js';
import type { CleanupEvent } from '../provider/cleanup.js';
import { interruptSignal } from './interrupt.js';
import { loadJobOrFleetWithFlags, targetOption } from './job-options.js';
import { EXIT, printData, printNote, printWarnings } from './output.js';

export function cleanupCommand(): Command {
  return new Command('cleanup')
    .description('Remove what killed runs left, and nothing of a live run or another user.')
    .argument('[job]', "also look at this job's SSH hosts and cloud accounts")
    .addOption(targetOption())
    .option('--dry-run', 'list it, and remove nothing')
    .addHelpText('after', '\nExamples:\n  nodebench cleanup --dry-run\n  nodebench cleanup job.yaml')
    .action(cleanup);
}

async function cleanup(
  jobName: string | undefined,
  { dryRun = false, target }: { dryRun?: boolean; target?: string },
): Promise<void> {
  const job = jobName === undefined ? undefined : await loadJobOrFleetWithFlags(jobName, { target });
  const jobs = job && 'targets' in job ? job.targets.map((target) => target.job) : job ? [job] : [];
  const { cleanUp } = await import('../provider/cleanup.js');
  const { providerOptionsOf } = await import('../experiment/target.js');
  let foundAnything = false;
  await cleanUp(jobs.map(providerOptionsOf), {
    dryRun,
    signal: interruptSignal(),
    onProgress: printNote,
    onWarning: (warning) => printWarnings([warning]),
    onEvent(event) {
      foundAnything = true;
      printEvent(event);
    },
  });
  if (!foundAnything) printNote('Nothing was left behind.');
}

function printEvent(event: CleanupEvent): void {
  if (event.outcome === 'failed') {
    printNote(`error: ${messageOf(event.error)}`);
    if (event.error instanceof NodebenchError && event.error.hint) printNote(event.error.hint);
    process.exitCode ??= EXIT.run;
  } else if (event.outcome === 'kept') printData(printable(`Kept ${event.what}: ${event.reason}`));
  else printData(printable(`${event.outcome === 'removed' ? 'Removed' : 'Would remove'} ${event.what}`));
}
