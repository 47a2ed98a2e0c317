import { Command } from 'commander';
import { printable } from '../base/printable.js';
import type { Finding } from '../doctor/finding.js';
import { loadJobWithFlags, providerOption, targetOption, type JobFlags } from './job-options.js';
import { EXIT, printData, printNote, printWarnings } from './output.js';

const LEVEL_WIDTH = 'warning'.length;

export function doctorCommand(): Command {
  return new Command('doctor')
    .description("Check a job's target, changing nothing, and say what each finding means for results.")
    .argument('[job]', 'a job file, or the name of a built-in job', 'quick')
    .addOption(providerOption())
    .addOption(targetOption())
    .addHelpText('after', '\nExamples:\n  nodebench doctor\n  nodebench doctor job.yaml')
    .action(doctor);
}

async function doctor(jobName: string, flags: JobFlags): Promise<void> {
  const job = await loadJobWithFlags(jobName, flags);
  const { examineTarget } = await import('../doctor/examine.js');
  const { providerOptionsOf } = await import('../experiment/target.js');
  const findings = await examineTarget(providerOptionsOf(job), {
    signal: new AbortController().signal,
    onProgress: printNote,
    onWarning: (warning) => printWarnings([warning]),
  });
  const problems = findings.filter(({ level }) => level === 'problem').map(({ topic }) => topic);
  const verdict =
    problems.length > 0
      ? `A run cannot start: see ${problems.join(', ')}.`
      : 'Found nothing that would stop a run.';
  printData(printable(`${renderFindings(findings)}\n\n${verdict}`));
  if (problems.length > 0) process.exitCode = EXIT.run;
}

function renderFindings(findings: readonly Finding[]): string {
  const topicWidth = Math.max(...findings.map(({ topic }) => topic.length));
  return findings
    .map(({ level, topic, found, meaning }) => {
      const lead = `${level.padEnd(LEVEL_WIDTH)}  ${topic.padEnd(topicWidth)}  `;
      return (
        lead + (meaning ? `${found}\n${meaning}` : found).replaceAll('\n', `\n${' '.repeat(lead.length)}`)
      );
    })
    .join('\n');
}
