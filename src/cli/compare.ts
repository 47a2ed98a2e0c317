import { Command, InvalidArgumentError, Option } from 'commander';
import { parsePercent } from '../base/percent.js';
import { printData, printWarnings } from './output.js';

interface CompareFlags {
  baseline?: string;
  threshold?: number;
  format: 'table' | 'markdown' | 'json';
  force?: boolean;
  details?: boolean;
  metric?: string[];
}

const EXAMPLES = `
Examples:
  nodebench compare results/example
  nodebench compare results/example --details --metric time_s
  nodebench compare results/example --baseline static --format markdown
  nodebench compare results/monday results/tuesday

It exits 0 whatever it finds. To fail on a regression, use nodebench check.`;

export function compareCommand(): Command {
  return new Command('compare')
    .description('Compare the variants of a run, or two runs.')
    .argument('<dir>', 'a result set, or the folder of a job with targets')
    .argument('[later-dir]', 'a later result set, to compare with the first')
    .addOption(baselineOption())
    .addOption(thresholdOption())
    .addOption(metricOption())
    .addOption(
      new Option('--format <format>', 'how to print it')
        .choices(['table', 'markdown', 'json'])
        .default('table'),
    )
    .addOption(detailsOption())
    .option('--force', 'compare two runs in spite of unlike hardware or changed workloads')
    .addHelpText('after', EXAMPLES)
    .action(compare);
}

export function baselineOption(): Option {
  return new Option('--baseline <name>', 'the variant to compare the others with (default: the first)');
}

export function metricOption(): Option {
  return new Option('--metric <name>', 'show and gate this metric too; repeatable').argParser(
    (name, earlier: string[] | undefined) => [...(earlier ?? []), name],
  );
}

export function detailsOption(): Option {
  return new Option('--details', 'print all the evidence before the answer');
}

export function thresholdOption(): Option {
  return new Option(
    '--threshold <percent>',
    "the smallest change that matters (default: the job's, or 2%)",
  ).argParser((text) => {
    const fraction = parsePercent(text);
    if (fraction === undefined)
      throw new InvalidArgumentError('Give a percentage with its % sign, such as 5% or 0.5%.');
    return fraction;
  });
}

async function compare(
  directory: string,
  laterDirectory: string | undefined,
  { metric: metrics, ...rest }: CompareFlags,
): Promise<void> {
  const flags = { ...rest, metrics };
  const { holdsFleet, readResultSet } = await import('../result/reader.js');
  const { compareRuns, compareVariants } = await import('../analysis/compare.js');
  if (holdsFleet(directory) || (laterDirectory !== undefined && holdsFleet(laterDirectory))) {
    const { analyseFleet, printFleetAnalysis } = await import('./fleet-results.js');
    return printFleetAnalysis(await analyseFleet(directory, laterDirectory, flags), flags.format, flags);
  }
  const set = await readResultSet(directory);
  const analysis =
    laterDirectory === undefined
      ? compareVariants(set, flags)
      : compareRuns(set, await readResultSet(laterDirectory), flags);
  printWarnings(analysis.warnings);
  if (flags.format === 'json') {
    printWarnings(analysis.notices);
    printData(JSON.stringify(analysis, null, 2));
  } else if (flags.format === 'markdown') {
    const { renderMarkdown } = await import('../report/markdown.js');
    printData(renderMarkdown(analysis));
  } else {
    (await import('./print-blocks.js')).printComparison(analysis, flags);
  }
}
