import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { baselineOption } from './compare.js';
import { printNote, printWarnings } from './output.js';
import { writeReport } from './write-output.js';

interface ReportFlags {
  out?: string;
  baseline?: string;
}

const EXAMPLES = `
Examples:
  nodebench report results/example
  nodebench report results/example --baseline static --out site/index.html`;

export function reportCommand(): Command {
  return new Command('report')
    .description('Write a result set as one self-contained HTML page.')
    .argument('<dir>', 'a result set, or the folder of a job with targets')
    .option('--out <file>', 'where to write it (default: report.html in the result set)')
    .addOption(baselineOption())
    .addHelpText('after', EXAMPLES)
    .action(report);
}

async function report(directory: string, { out, baseline }: ReportFlags): Promise<void> {
  const { holdsFleet, readResultSet } = await import('../result/reader.js');
  if (holdsFleet(directory))
    return (await import('./fleet-results.js')).writeFleetReport(directory, { out, baseline });
  const set = await readResultSet(directory);
  printWarnings(set.warnings);
  const { renderReport } = await import('../report/html/report-page.js');
  const path = out ?? join(set.directory, 'report.html');
  await writeReport(path, await renderReport(set, { baseline, pageFolder: dirname(path) }));
  printNote(`Wrote ${path}`);
}
