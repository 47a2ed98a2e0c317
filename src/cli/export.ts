import { join } from 'node:path';
import { Command, Option } from 'commander';
import { NodebenchError } from '../base/errors.js';
import { EXPORTERS, type ExportFormat } from '../report/export/formats.js';
import { printData, printNote, printWarnings } from './output.js';
import { writeOutput } from './write-output.js';

interface ExportFlags {
  format: ExportFormat;
  out?: string;
}

const EXAMPLES = `
Formats:
${Object.entries(EXPORTERS)
  .map(([name, { summary }]) => `  ${name.padEnd(32)}${summary}`)
  .join('\n')}

Examples:
  nodebench export results/example --format csv > trials.csv
  nodebench export results/example --format perfdata --out "$ARTIFACTS"
  nodebench export results/example --format svg --out plots
  nodebench export results/example --format benchstat | benchstat -col variant -`;

export function exportCommand(): Command {
  return new Command('export')
    .description("Write a result set in another tool's format.")
    .argument('<dir>', 'a result set')
    .addOption(
      new Option('--format <format>', 'what to write').choices(Object.keys(EXPORTERS)).makeOptionMandatory(),
    )
    .option('--out <dir>', 'write files into this folder instead of printing')
    .addHelpText('after', EXAMPLES)
    .action(exportResults);
}

async function exportResults(directory: string, { format, out }: ExportFlags): Promise<void> {
  if (format === 'svg' && out === undefined) {
    throw new NodebenchError('input', 'There is an SVG file for each plot, so they cannot be printed.', {
      hint: 'Name a folder for them with --out.',
    });
  }
  const { readResultSet } = await import('../result/reader.js');
  const set = await readResultSet(directory);
  printWarnings(set.warnings);
  const leftOut = set.trials.filter(({ status }) => status !== 'ok').length;
  // JUnit can say that nothing was measured. In the other formats, an empty file would pass for a good night.
  if (format !== 'junit' && leftOut === set.trials.length) {
    throw new NodebenchError('run', `${directory} has no valid trial to export.`, {
      hint: '`nodebench compare` gives the reasons.',
    });
  }
  if (set.run.status !== 'complete') printNote(`warning: The run is ${set.run.status}.`);
  if (leftOut > 0)
    printNote(`warning: ${leftOut} of ${set.trials.length} trials are not valid, and count for nothing.`);

  for (const { name, text } of await EXPORTERS[format].render(set)) {
    if (out === undefined) printData(text);
    else {
      await writeOutput(join(out, name), text, '--out');
      printNote(`Wrote ${join(out, name)}`);
    }
  }
}
