import { Command } from 'commander';
import { NodebenchError } from '../base/errors.js';
import { printable } from '../base/printable.js';
import { addJobOptions, loadJobOrFleetWithFlags, type JobFlags } from './job-options.js';
import { printData, printWarnings } from './output.js';
import { ProgressPrinter } from './progress.js';

export function planCommand(): Command {
  return addJobOptions(
    new Command('plan').description('Validate a job and show what it would run, changing nothing.'),
  )
    .option('--render', 'print every object and image that the run would use, as YAML')
    .addHelpText('after', '\nExamples:\n  nodebench plan cpu-manager\n  nodebench plan job.yaml --rounds 20')
    .action(async (jobName: string, flags: JobFlags & { render?: boolean }) => {
      const job = await loadJobOrFleetWithFlags(jobName, flags);
      if ('targets' in job) {
        if (!flags.render) return (await import('./fleet.js')).planOnTargets(job);
        throw new NodebenchError('input', '--render prints the objects of one target.', {
          hint: 'Choose it with --target.',
        });
      }
      const { planJob } = await import('../run/planning.js');
      const { renderPlan } = await import('../plan/render.js');
      const plan = await planJob(job, { onEvent: new ProgressPrinter().onEvent });
      const render = flags.render ? (await import('../plan/render-objects.js')).renderObjects : renderPlan;
      printData(printable(render(plan)));
      printWarnings(plan.warnings);
    });
}
