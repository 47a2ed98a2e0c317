import { Command } from 'commander';
import { printable } from '../base/printable.js';
import { addJobOptions, loadJobWithFlags, type JobFlags } from './job-options.js';
import { printData, printWarnings } from './output.js';
import { ProgressPrinter } from './progress.js';

export function planCommand(): Command {
  return addJobOptions(
    new Command('plan').description('Validate a job and show what it would run, changing nothing.'),
  )
    .addHelpText('after', '\nExamples:\n  nodebench plan cpu-manager\n  nodebench plan job.yaml --rounds 20')
    .action(async (jobName: string, flags: JobFlags) => {
      const job = await loadJobWithFlags(jobName, flags);
      const [{ planJob }, { renderPlan }] = await Promise.all([
        import('../run/planning.js'),
        import('../plan/render.js'),
      ]);
      const plan = await planJob(job, { onEvent: new ProgressPrinter().onEvent });
      printData(printable(renderPlan(plan)));
      printWarnings(plan.warnings);
    });
}
